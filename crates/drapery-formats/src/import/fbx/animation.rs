//! Takes, resampled into clips whose keys are joined by straight lines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use drapery_gltf::{Error, Import, Result};
use drapery_scene::{Channel, Clip, Curve, DataError, Interpolation, NodeProperty, Target};
use ufbx::{BakeOpts, BakedAnim};

use super::{Numbers, allocator, failure, mesh, rotation, vector};

pub(super) fn read_all(
    scene: &ufbx::Scene,
    numbers: Numbers,
    import: &mut Import<'_>,
) -> Result<Vec<Arc<Clip>>> {
    // Blender puts an object's name before each action's, as in "Rig|Walk".
    let short = |take: &ufbx::AnimStack| take.element.name.rsplit('|').next().map(str::to_owned);
    let distinct = BTreeSet::from_iter(scene.anim_stacks.into_iter().map(short));
    let shortens = distinct.len() == scene.anim_stacks.len();
    let mut clips = Vec::new();
    for take in &scene.anim_stacks {
        let options = BakeOpts {
            temp_allocator: allocator(import.remaining()),
            result_allocator: allocator(import.remaining()),
            trim_start_time: true,
            key_reduction_enabled: true,
            ..BakeOpts::default()
        };
        let baked =
            ufbx::bake_anim(scene, &take.anim, options).map_err(|it| failure(&it, import))?;
        import.spend(baked.metadata.result_memory_used, 1)?;
        let name = short(take).filter(|_| shortens).unwrap_or(take.element.name.to_string());
        let channels = channels(scene, &baked, numbers)
            .map_err(|it| Error::damaged(format_args!("take \"{name}\""), it));
        let channels = import.tolerate(channels, "it is left out")?.filter(|it| !it.is_empty());
        clips.extend(channels.map(|channels| Arc::new(Clip::new(name, channels))));
    }
    Ok(clips)
}

fn channels(
    scene: &ufbx::Scene,
    baked: &BakedAnim,
    numbers: Numbers,
) -> Result<Vec<Channel>, DataError> {
    let mut channels = Vec::new();
    let mut add = |node: u32, property, keys: Vec<(f64, Vec<f32>)>| {
        if let Some(node) = numbers.get(node).filter(|_| !keys.is_empty()) {
            channels.push(Channel { target: Target::Node(node, property), curve: curve(keys)? });
        }
        Ok::<_, DataError>(())
    };
    let vectors = |keys: &[ufbx::BakedVec3]| {
        Vec::from_iter(keys.iter().map(|it| (it.time, vector(it.value).to_array().to_vec())))
    };
    for node in &baked.nodes {
        let turns =
            node.rotation_keys.iter().map(|it| (it.time, rotation(it.value).to_array().to_vec()));
        add(node.typed_id, NodeProperty::Translation, vectors(&node.translation_keys))?;
        add(node.typed_id, NodeProperty::Rotation, turns.collect())?;
        add(node.typed_id, NodeProperty::Scale, vectors(&node.scale_keys))?;
    }

    // FBX keys each blend shape apart, in percent, and glTF keys all of a mesh's together.
    let mut percents = BTreeMap::new();
    for element in &baked.elements {
        let keyed =
            element.props.iter().find(|it| it.name == "DeformPercent" && !it.keys.is_empty());
        percents.extend(keyed.map(|it| (element.element_id, &it.keys)));
    }
    for source in &scene.meshes {
        let keys_of = |channel: &ufbx::BlendChannel| percents.get(&channel.element.element_id);
        let keys = mesh::channels(source).filter_map(keys_of).flat_map(|keys| keys.iter());
        let mut times = Vec::from_iter(keys.map(|key| key.time));
        times.sort_by(f64::total_cmp);
        times.dedup();
        let weights = |time: f64| {
            let weight = |it| {
                keys_of(it)
                    .map_or(it.weight, |keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0)
            };
            (time, Vec::from_iter(mesh::channels(source).map(|it| weight(it) as f32)))
        };
        for node in &source.element.instances {
            add(
                node.element.typed_id,
                NodeProperty::MorphWeights,
                times.iter().copied().map(weights).collect(),
            )?;
        }
    }
    Ok(channels)
}

/// A clip starts at zero, and no two of its keys are at one time.
fn curve(keys: Vec<(f64, Vec<f32>)>) -> Result<Curve, DataError> {
    let timed =
        Vec::from_iter(keys.into_iter().map(|(time, value)| ((time as f32).max(0.0), value)));
    let latest = timed.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last);
    let values = Vec::from_iter(latest.clone().flat_map(|key| key.1.iter().copied()));
    Curve::new(Interpolation::Linear, Vec::from_iter(latest.map(|key| key.0)), values)
}
