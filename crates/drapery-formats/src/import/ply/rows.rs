//! A PLY file as tables: a header that names their columns, then their rows, as text or binary.

use drapery_gltf::{Error, Import, Result};
use glam::{Vec3, Vec4};
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{ElementDef, Encoding, Property, PropertyAccess, PropertyAccessResult};

use crate::import::plain_text;

const END: &[u8] = b"end_header";
/// About what the caller keeps of a row.
const ROW_BYTES: usize = 96;

/// One vertex, face or other element.
pub(super) struct Row(Vec<Property>);

/// Where in a row each thing is, under any of its usual names.
pub(super) struct Columns {
    pub position: [Option<usize>; 3],
    pub normal: [Option<usize>; 3],
    pub uv: [Option<usize>; 2],
    pub color: [Option<usize>; 3],
    pub indices: Option<usize>,
    pub corner_uvs: Option<usize>,
}

/// Gives each row to `visit`, with its element's name. Returns the header's comments.
pub(super) fn read(
    file: &[u8],
    import: &Import<'_>,
    mut visit: impl FnMut(&str, &Columns, &Row) -> Result<(), String>,
) -> Result<Vec<String>> {
    let parser = Parser::<Row>::new();
    let wide;
    let (head, mut body) = match split(file) {
        Some(parts) => parts,
        // Only text can be in UTF-16.
        None => {
            wide = plain_text(file);
            split(wide.as_bytes()).ok_or_else(|| {
                Error::damaged("", "it is cut short, or not PLY: its header has no end")
            })?
        }
    };
    let head = plain_text(head);
    let lines = head.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let (comments, tidy): (Vec<_>, Vec<_>) = lines
        .filter(|line| !line.is_empty())
        .partition(|line| line.starts_with("comment") || line.starts_with("obj_info"));
    let header = parser.read_ply_header(&mut (tidy.join("\n") + "\n").as_bytes());
    let header = header.map_err(|it| Error::damaged("the header", summary(it)))?;

    let text = if header.encoding == Encoding::Ascii { plain_text(body) } else { String::new() };
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    for element in header.elements.values().filter(|it| !it.properties.is_empty()) {
        let (name, columns) = (element.name.as_str(), Columns::of(element));
        import.spend(element.count, ROW_BYTES)?;
        for index in 0..element.count {
            let row = match header.encoding {
                Encoding::Ascii => lines.next().map(|it| parser.read_ascii_element(it, element)),
                _ if body.is_empty() => None,
                Encoding::BinaryBigEndian => {
                    Some(parser.read_big_endian_element(&mut body, element))
                }
                Encoding::BinaryLittleEndian => {
                    Some(parser.read_little_endian_element(&mut body, element))
                }
            };
            row.ok_or_else(|| format!("the file ends here, but should have {}", element.count))
                .and_then(|row| visit(name, &columns, &row.map_err(summary)?))
                .map_err(|cause| Error::damaged(format_args!("{name} {index}"), cause))?;
        }
    }
    Ok(comments.iter().filter_map(|it| Some(it.split_once(' ')?.1.to_owned())).collect())
}

/// The header and the rest.
fn split(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let (head, rest) = file.split_at(file.windows(END.len()).position(|it| it == END)? + END.len());
    let rest = &rest[rest.iter().take_while(|byte| b" \t".contains(byte)).count()..];
    Some((head, rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default()))
}

/// The parser's messages run over several lines.
fn summary(error: impl ToString) -> String {
    let words = Vec::from_iter(error.to_string().split_whitespace().map(str::to_owned));
    words.join(" ").chars().take(300).collect()
}

impl Columns {
    fn of(element: &ElementDef) -> Self {
        let find = |names: &str| {
            let mut columns = element.properties.keys();
            columns.position(|column| names.split(' ').any(|it| it.eq_ignore_ascii_case(column)))
        };
        Self {
            position: ["x", "y", "z"].map(find),
            normal: ["nx", "ny", "nz"].map(find),
            uv: ["s u texture_u texture_s", "t v texture_v texture_t"].map(find),
            color: ["red r diffuse_red", "green g diffuse_green", "blue b diffuse_blue"].map(find),
            indices: find("vertex_indices vertex_index"),
            corner_uvs: find("texcoord"),
        }
    }
}

impl Row {
    pub fn numbers<const N: usize>(&self, columns: [Option<usize>; N]) -> Option<[f64; N]> {
        let mut numbers = [0.0; N];
        for (number, column) in numbers.iter_mut().zip(columns) {
            *number = match self.0.get(column?)? {
                Property::Double(exact) => *exact,
                other => other.to_f32_lossy()?.into(),
            };
        }
        Some(numbers)
    }

    pub fn color(&self, columns: [Option<usize>; 3]) -> Option<Vec4> {
        let white = match self.0.get(columns[0]?)? {
            Property::Float(_) | Property::Double(_) => 1.0,
            Property::UShort(_) => 65_535.0,
            _ => 255.0,
        };
        Some(Vec3::from(self.numbers(columns)?.map(|it| (it / white) as f32)).extend(1.0))
    }

    pub fn indices(&self, column: Option<usize>) -> Option<Vec<u32>> {
        self.0.get(column?)?.to_u32_list()
    }

    pub fn floats(&self, column: Option<usize>) -> &[f32] {
        match column.and_then(|column| self.0.get(column)) {
            Some(Property::ListFloat(floats)) => floats,
            _ => &[],
        }
    }
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self(Vec::new())
    }

    fn set_property(&mut self, _: &str, property: Property) -> PropertyAccessResult {
        self.0.push(property);
        PropertyAccessResult::Set
    }
}
