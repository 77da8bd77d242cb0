//! Time, determinism, and the two solvers against each other.

use std::num::NonZeroUsize;

use check_cloth::rig::{gpu, kernels, on, run};
use drapery_cloth::glam::{Affine3A, Quat, Vec3};
use drapery_cloth::{Colliders, FRAME, Fabric, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(reset_starts_over);

#[test]
fn result_does_not_depend_on_the_frame_rate() {
    let [steady, fast, slow] = [60, 144, 16].map(|rate| {
        let (mut cloth, colliders) = (cotton(12, 0.55), stool());
        (0..rate).for_each(|_| _ = cloth.step(1.0 / rate as f32, &colliders));
        assert_eq!(cloth.simulated_seconds(), 1.0);
        cloth.positions().to_vec()
    });
    assert!(steady == fast && steady == slow);
}

#[test]
fn long_or_senseless_frames_are_not_made_up_for() {
    let (mut cloth, colliders) = (cotton(4, 0.55), stool());
    let frames =
        [2.0, 0.0, f32::NAN, -1.0, f32::INFINITY, FRAME].map(|dt| cloth.step(dt, &colliders));
    assert_eq!(frames, [4, 0, 0, 0, 4, 1]);
}

#[test]
fn bits_do_not_depend_on_the_thread_count() {
    // A patch lands on a sheet that lands on a stool, so every kind of contact is in play.
    let [one, two, three] = [1, 2, 3].map(|threads| {
        let mut cloth = cotton(87, 0.505);
        let patch = Sheet::disc(0.6).resolution(50).at(Vec3::new(0.1, 0.51, 0.1));
        cloth.add_piece(&patch, Fabric::WOOL).unwrap();
        cloth.configure(|settings| settings.threads = NonZeroUsize::new(threads)).unwrap();
        pin_in_place(&mut cloth, [0]);
        run(&mut cloth, &stool(), 0.2);
        assert!(cloth.stats().self_contacts > 0 && cloth.stats().collider_contacts > 0);
        cloth.positions().to_vec()
    });
    assert!(one == two && one == three);
}

#[test]
fn gpu_gives_the_same_bits_each_time() {
    let [first, second] = [(); 2].map(|()| {
        let mut cloth = on(Solver::Gpu, cotton(8, 0.52));
        cloth.pin(0, Vec3::new(1.0, 0.1, 1.0)).unwrap();
        run(&mut cloth, &stool(), 0.7);
        cloth.positions().to_vec()
    });
    assert_eq!(first, second);
}

#[test]
fn gpu_substep_with_contact_is_four_dispatches() {
    let mut cloth = on(Solver::Gpu, cotton(8, 0.52));
    let (sender, kernels) = std::sync::mpsc::channel();
    cloth
        .observe_dispatches(move |_, kernel| kernel.into_iter().for_each(|it| _ = sender.send(it)));
    run(&mut cloth, &stool(), FRAME);
    // A frame also takes two for its first forces, and two for its results.
    assert_eq!(kernels.try_iter().count(), 4 * cloth.substeps() as usize + 4);
}

#[test]
fn trial_runs_on_either_solver_and_leaves_the_cloth_alone() {
    let cloth = cotton(8, 0.55);
    for kernels in [None, Some(kernels())] {
        assert!(!cloth.trial(kernels).unwrap().is_zero());
    }
    assert_eq!((cloth.solver(), cloth.positions()), (Solver::Cpu, cotton(8, 0.55).positions()));
}

#[test]
fn solvers_hand_over_in_flight() {
    let (mut steady, mut switched) = (banner(), banner());
    run(&mut steady, &Colliders::new(), 0.3);
    run(&mut switched, &Colliders::new(), 0.1);
    switched = on(Solver::Gpu, switched);
    run(&mut switched, &Colliders::new(), 0.1);
    switched.use_cpu();
    run(&mut switched, &Colliders::new(), 0.1);
    assert!(farthest_apart(steady.positions(), switched.positions()) < 0.01);
}

#[test]
fn gpu_vertex_buffer_holds_positions_and_normals() {
    let mut cloth = on(Solver::Gpu, banner());
    let transform = Affine3A::from_scale_rotation_translation(
        Vec3::new(1.0, 2.0, 3.0),
        Quat::from_rotation_y(1.0),
        Vec3::X,
    );
    cloth.set_vertex_transform(0, transform);
    run(&mut cloth, &Colliders::new(), 0.1);

    let ((device, queue), (sender, receiver)) = (gpu(), std::sync::mpsc::channel());
    wgpu::util::DownloadBuffer::read_buffer(
        device,
        queue,
        &cloth.vertex_buffer(0).unwrap().slice(..),
        move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec::<u8, f32>(&bytes.unwrap())).unwrap();
        },
    );
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let floats = receiver.recv().unwrap();
    assert!(floats.len() >= 6 * cloth.positions().len());
    for ((vertex, &position), &normal) in
        floats.chunks(6).zip(cloth.positions()).zip(cloth.normals())
    {
        assert!(Vec3::from_slice(vertex).distance(transform.transform_point3(position)) < 1e-5);
        assert!(
            Vec3::from_slice(&vertex[3..])
                .distance((transform.matrix3.inverse().transpose() * normal).normalize())
                < 1e-4
        );
    }
}

#[test]
fn device_without_compute_is_refused() {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor {
        required_limits: wgpu::Limits::downlevel_webgl2_defaults(),
        ..Default::default()
    };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let mut cloth = cotton(64, 0.0);
    assert!(cloth.use_gpu(&device, &queue).unwrap_err().to_string().contains("compute"));
    assert_eq!(cloth.solver(), Solver::Cpu);

    let mut info = wgpu::AdapterInfo {
        name: String::new(),
        backend: wgpu::Backend::Vulkan,
        ..adapter.get_info()
    };
    for (device_type, faster) in
        [(wgpu::DeviceType::Cpu, false), (wgpu::DeviceType::DiscreteGpu, true)]
    {
        info.device_type = device_type;
        assert_eq!(cloth.gpu_is_faster(&info), faster);
    }
    assert!(!cotton(8, 0.0).gpu_is_faster(&info));
    assert!(!cloth.gpu_is_faster(&wgpu::AdapterInfo { backend: wgpu::Backend::Dx12, ..info }));
}

fn reset_starts_over(solver: Solver) {
    let (mut cloth, colliders) = (on(solver, cotton(8, 0.55)), stool());
    run(&mut cloth, &colliders, 0.3);
    let first = cloth.positions().to_vec();
    cloth.reset();
    assert_eq!(cloth.positions(), cotton(8, 0.55).positions());
    run(&mut cloth, &colliders, 0.3);
    assert!(farthest_apart(cloth.positions(), &first) < 1e-4);
}
