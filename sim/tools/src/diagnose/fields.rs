//! A probe line as text and as JSON. Both come from one list of fields, so they cannot disagree.

use std::fmt;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::{CollisionPath, Meeting, Verdict};
use serde_json::{Value, json};

use super::{FloorMiss, ProbeLine, Reading, WalkablePolygon};

/// The value of a field. No value prints with a space in it.
enum Field {
    Absent,
    Flag(bool),
    Count(u32),
    Number(Fx),
    Numbers(Vec<Fx>),
    Name(String),
    /// Several records of the same fields.
    Records(Vec<Fields>),
}

type Fields = Vec<(&'static str, Field)>;

macro_rules! fields {
    ($($key:literal = $value:expr),* $(,)?) => { vec![$(($key, Field::from($value))),*] };
}

macro_rules! field_from {
    ($($type:ty => $make:expr,)*) => {
        $(impl From<$type> for Field {
            fn from(value: $type) -> Self {
                $make(value)
            }
        })*
    };
}

field_from! {
    bool => Field::Flag,
    u32 => Field::Count,
    Fx => Field::Number,
    Vec3 => |vector: Vec3| Field::Numbers(vector.to_array().into()),
}

impl<T: Into<Field>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

fn name(value: impl fmt::Display) -> Field {
    Field::Name(value.to_string())
}

fn polygon(id: u16) -> Field {
    name(format_args!("0x{id:04X}"))
}

fn result(verdict: Verdict) -> Field {
    name(match verdict {
        Verdict::Ok => "OK",
        Verdict::Collided => "Collided",
        Verdict::Adjusted => "Adjusted",
        Verdict::Slid => "Slid",
    })
}

fn question(path: CollisionPath) -> Field {
    name(match path {
        CollisionPath::Placement => "placement",
        CollisionPath::CheckWalkable => "check-walkable",
        CollisionPath::StepDown => "step-down",
        CollisionPath::Land => "land",
        CollisionPath::InContact => "in-contact",
        CollisionPath::Airborne => "airborne",
        CollisionPath::PushOut => "push-out",
    })
}

fn meeting(how: Meeting) -> Field {
    name(match how {
        Meeting::Foot => "foot",
        Meeting::Head => "head",
        Meeting::FootGraze => "foot-graze",
        Meeting::HeadGraze => "head-graze",
        Meeting::Ground => "ground",
        Meeting::Overlap => "overlap",
    })
}

impl Reading {
    fn fields(&self) -> Fields {
        match *self {
            Self::Resolve { from, target, result, ok, grounded, collision_normal, hit } => fields![
                "from" = from.origin,
                "target" = target,
                "result" = result.origin,
                "cell" = name(result.cell),
                "grounded" = grounded,
                "normal" = collision_normal,
                "object" = hit.map(|hit| name(hit.owner)),
                "poly" = hit.and_then(|hit| hit.polygon).map(polygon),
                "ok" = ok,
            ],
            Self::CellTransit { from, to } => fields!["old" = name(from), "new" = name(to.cell), "pos" = to.origin],
            Self::CellCache { cell, polygons, nodes, portals, origin } => fields![
                "cell" = name(cell),
                "polygons" = polygons,
                "nodes" = nodes,
                "portals" = portals,
                "origin" = origin,
            ],
            Self::Building { cell, how, hit } => fields![
                "object" = name(hit.owner),
                "poly" = hit.polygon.map(polygon),
                "normal" = hit.normal,
                "how" = meeting(how),
                "cell" = name(cell),
            ],
            Self::IndoorBsp { cell, centre, local, local_previous, radius, verdict, path, polygon: met } => {
                let mut fields = fields![
                    "cell" = name(cell),
                    "wpos" = centre,
                    "lpos" = local,
                    "lprev" = local_previous,
                    "r" = radius,
                    "result" = result(verdict),
                    "path" = question(path),
                    "poly" = met.and_then(|(hit, ..)| hit.polygon).map(polygon),
                ];
                fields.extend(met.into_iter().flat_map(|(_, normal, sides)| fields!["n" = normal, "sides" = sides]));
                fields
            }
            Self::OtherCell { primary, cell, verdict } => {
                fields!["primary" = name(primary), "iter" = name(cell), "result" = result(verdict)]
            }
            Self::IndoorWalkable { cell, centre, reach, ref floor } => {
                let mut fields = fields!["cell" = name(cell), "wpos" = centre, "probe" = reach];
                fields.extend(match floor {
                    Some(floor) => fields![
                        "result" = name("HIT"),
                        "poly" = polygon(floor.polygon),
                        "wn" = floor.plane.normal,
                        "wD" = floor.plane.d,
                        "dz" = centre.z - floor.centre.z,
                    ],
                    None => fields!["result" = name("MISS")],
                });
                fields
            }
            Self::ContactWrite { rule, plane, cell } => fields![
                "caller" = name(rule),
                "normal" = plane.map(|plane| plane.normal),
                "D" = plane.map(|plane| plane.d),
                "cell" = name(cell),
            ],
            Self::WalkMiss(ref miss) => miss_fields(miss),
            Self::FloorPolygons { cell, ref floors } => fields![
                "cellId" = name(cell),
                "walkableCount" = floors.len() as u32,
                "polys" = Field::Records(floors.iter().map(floor_fields).collect()),
            ],
        }
    }
}

fn miss_fields(miss: &FloorMiss) -> Fields {
    fields![
        "cellId" = name(miss.cell),
        "foot.W" = miss.foot,
        "foot.L" = miss.local,
        "floorPolyCount" = miss.floor_count,
        "nearest.polyId" = miss.nearest.map(|floor| polygon(floor.polygon)),
        "nearest.containsFootXY" = miss.nearest.is_some_and(|floor| floor.holds_foot),
        "nearest.dz" = miss.nearest.map(|floor| floor.dz),
        "nearest.normalZ" = miss.nearest.map(|floor| floor.normal.z),
        "landcell.hasTerrain" = miss.terrain_height.is_some(),
        "landcell.terrainZ" = miss.terrain_height,
        "landcell.dz" = miss.terrain_dz(),
    ]
}

fn floor_fields(floor: &WalkablePolygon) -> Fields {
    let (min, max) = (floor.bounds.min, floor.bounds.max);
    fields![
        "id" = polygon(floor.id),
        "normalZ" = floor.plane.normal.z,
        "box" = Field::Numbers(vec![min.x, min.y, max.x, max.y]),
        "z" = floor.height,
    ]
}

/// A number with three decimals. One that rounds to zero has no sign.
pub(super) fn decimals(number: Fx) -> String {
    let text = format!("{number:.3}");
    if text == "-0.000" { "0.000".to_owned() } else { text }
}

fn write_fields(f: &mut fmt::Formatter<'_>, prefix: &str, fields: &Fields) -> fmt::Result {
    fields.iter().try_for_each(|(key, field)| {
        let value = match field {
            Field::Absent => "n/a".to_owned(),
            Field::Flag(flag) => flag.to_string(),
            Field::Count(count) => count.to_string(),
            Field::Number(number) => decimals(*number),
            Field::Numbers(parts) => format!("({})", parts.iter().copied().map(decimals).collect::<Vec<_>>().join(",")),
            Field::Name(name) => name.clone(),
            Field::Records(records) => {
                let mut numbered = records.iter().enumerate();
                return numbered.try_for_each(|(index, record)| write_fields(f, &format!("{key}.{index}."), record));
            }
        };
        write!(f, " {prefix}{key}={value}")
    })
}

fn object(fields: Fields) -> Value {
    let value = |field| match field {
        Field::Absent => Value::Null,
        Field::Flag(flag) => json!(flag),
        Field::Count(count) => json!(count),
        Field::Number(number) => json!(number.to_f64()),
        Field::Numbers(parts) => parts.into_iter().map(Fx::to_f64).collect(),
        Field::Name(name) => json!(name),
        Field::Records(records) => records.into_iter().map(object).collect(),
    };
    fields.into_iter().map(|(key, field)| (key, value(field))).collect()
}

impl ProbeLine {
    fn fields(&self) -> Fields {
        let mut fields = fields!["tick" = self.tick];
        fields.extend(self.reading.fields());
        fields.extend(self.body.map(|body| ("body", body.into())));
        fields
    }

    /// An object with its `tag`, and the log line's fields under the same keys, unrounded.
    pub fn to_json(&self) -> Value {
        let mut fields = fields!["tag" = name(self.kind())];
        fields.extend(self.fields());
        object(fields)
    }
}

impl fmt::Display for ProbeLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.kind())?;
        write_fields(f, "", &self.fields())
    }
}
