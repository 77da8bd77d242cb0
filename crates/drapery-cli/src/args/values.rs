//! Parsers for the values of flags.

use drapery::glam::Vec3;

/// A finite number.
pub fn number(text: &str) -> Result<f32, String> {
    let number = text.trim().replace('−', "-").parse().ok().filter(|n: &f32| n.is_finite());
    number.ok_or_else(|| format!("`{}` is not a finite number", text.trim()))
}

/// Numbers separated by commas, perhaps pasted with their brackets.
pub fn numbers(text: &str) -> Result<Vec<f32>, String> {
    text.trim().trim_matches(['[', ']', '(', ')']).split(',').map(number).collect()
}

/// `X,Y,Z`.
pub fn vector(text: &str) -> Result<Vec3, String> {
    match numbers(text)?[..] {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("expected three numbers, as in 0,1.5,-2".to_owned()),
    }
}

/// `X,Y,Z` of any length but zero, made a unit vector.
pub fn direction(text: &str) -> Result<Vec3, String> {
    let unit = vector(text)?.as_dvec3().try_normalize();
    unit.map(|unit| unit.as_vec3()).ok_or_else(|| "a direction cannot be zero".to_owned())
}
