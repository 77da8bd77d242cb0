use drapery_geom::glam::{Vec3, vec3};
use drapery_geom::{Aabb, Bvh, Ray, TriangleBvh};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn point() -> impl Strategy<Value = Vec3> {
    proptest::array::uniform3(-1.0_f32..1.0).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_point_of_a_mesh_is_nearer_than_the_nearest(
        positions in proptest::collection::vec(point(), 3..90),
        from in point(),
    ) {
        let triangles: Vec<_> = (0..positions.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let (bvh, from) = (TriangleBvh::new(&positions, &triangles), 3.0 * from);
        let distance = |triangle: usize, weights: Vec3| {
            from.distance((0..3).map(|k| weights[k] * positions[3 * triangle + k]).sum())
        };
        let hit = bvh.nearest_point(from, f32::MAX).unwrap();
        prop_assert!(hit.barycentric.min_element() >= 0.0);
        prop_assert!((distance(hit.triangle, hit.barycentric) - hit.distance).abs() < 1e-5);
        prop_assert!(bvh.nearest_point(from, 0.99 * hit.distance).is_none());
        for (i, j) in (0..=8).flat_map(|i| (0..=8 - i).map(move |j| (i as f32, j as f32))) {
            let weights = vec3(i, j, 8.0 - i - j) / 8.0;
            prop_assert!((0..triangles.len()).all(|t| distance(t, weights) > hit.distance - 1e-5));
        }
    }

    #[test]
    fn queries_match_brute_force_before_and_after_a_refit(
        mut positions in proptest::collection::vec(point(), 0..600),
        (origin, direction) in (point(), point()),
    ) {
        let triangles: Vec<_> = (0..positions.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let (ray, region) = (Ray::new(origin, direction), Aabb::from_points([origin, direction]));
        let mut bvh = TriangleBvh::new(&positions, &triangles);
        for _ in 0..2 {
            let corners = positions.as_chunks::<3>().0;
            let hits = corners.iter().filter_map(|&corners| ray.intersect_triangle(corners));
            let mut expected: Vec<_> = hits.map(|hit| hit.distance).filter(|&d| d <= 1.0).collect();
            expected.sort_by(f32::total_cmp);
            let all: Vec<_> = bvh.all_hits(&ray, 1.0).iter().map(|hit| hit.distance).collect();
            prop_assert_eq!(&all, &expected);
            prop_assert_eq!(bvh.nearest_hit(&ray, 1.0).map(|hit| hit.distance), all.first().copied());
            prop_assert_eq!(bvh.any_hit(&ray, 1.0).is_some(), !all.is_empty());

            let mut found = Vec::new();
            bvh.query_box(&region, |triangle| found.push(triangle));
            found.sort_unstable();
            let touches = |&i: &usize| Aabb::from_points(corners[i]).intersects(&region);
            prop_assert_eq!(found, (0..corners.len()).filter(touches).collect::<Vec<_>>());

            positions.reverse();
            bvh.refit(&positions, &triangles);
        }
    }
}

#[test]
fn no_ray_slips_through_an_edge_or_a_vertex_at_any_size() {
    const N: u32 = 24;
    let cells = (0..N * N).filter(|i| i % N < N - 1 && i / N < N - 1);
    let triangles: Vec<_> =
        cells.flat_map(|i| [[i, i + 1, i + N], [i + 1, i + N + 1, i + N]]).collect();
    for size in [1e-12, 0.37, 1e12] {
        let vertex = |i: u32| vec3((i % N) as f32, (i as f32).sin() * 0.1, (i / N) as f32) * size;
        let positions: Vec<_> = (0..N * N).map(vertex).collect();
        let bvh = TriangleBvh::new(&positions, &triangles);
        for i in (N..N * (N - 1)).filter(|i| (1..N - 1).contains(&(i % N))) {
            for aim in [vertex(i), vertex(i).midpoint(vertex(i + 1))] {
                for origin in [vec3(3.3, 31.0, 7.1) * size, aim + Vec3::Y * size] {
                    let hit = bvh.nearest_hit(&Ray::new(origin, aim - origin), f32::INFINITY);
                    assert!(hit.is_some(), "vertex {i} at size {size}");
                }
            }
        }
    }
}

#[test]
fn coincident_and_broken_triangles_and_useless_rays_are_harmless() {
    let mut triangles = vec![[0, 1, 2]; 5000];
    triangles.extend([[0, 1, 3], [0, 1, 99], [0, 0, 0]]);
    let bvh = TriangleBvh::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::NAN], &triangles);
    let origin = vec3(0.2, 0.2, 1.0);
    assert_eq!(bvh.all_hits(&Ray::new(origin, Vec3::NEG_Z), f32::INFINITY).len(), 5000);
    for ray in [Ray::new(origin, Vec3::ZERO), Ray::new(Vec3::NAN, Vec3::Z)] {
        assert_eq!(bvh.any_hit(&ray, f32::INFINITY), None);
    }
}

#[test]
fn scattering_wears_a_hierarchy_and_moving_it_whole_does_not() {
    let cell = |i: usize| {
        let corner = vec3((i % 64) as f32, 0.0, (i / 64) as f32);
        Aabb::new(corner, corner + 1.0)
    };
    let mut bvh = Bvh::new((0..4096).map(cell));
    bvh.refit(|i| Aabb::new(cell(i).min() * 9.0 + 5.0, cell(i).max() * 9.0 + 5.0));
    assert!(!bvh.is_worn());
    bvh.refit(|i| cell(i * 1571 % 4096));
    assert!(bvh.is_worn());
}
