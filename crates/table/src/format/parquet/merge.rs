//! One Parquet schema for two files, which keeps what each says beyond Arrow's types.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Fields};
use curvefold_base::{Result, refusal};
use curvefold_order::types::{children, leaf_types, working};
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type, TypePtr};
use serde_json::json;

use super::schema::{derived, replace_leaves};
use crate::format::description::{Description, Metadata};
use crate::format::geo::crs_name;
use crate::format::origin::{Origin, Storage, field_id};

/// For a column of the result, its position in each description that has it.
type Positions = [Option<usize>; 2];

pub struct Pair<'a> {
    sides: [&'a Description; 2],
    /// For each column that is in a side's Parquet schema, its leaves there.
    leaves: [Vec<Range<usize>>; 2],
    is_one_schema: bool,
}

/// A leaf of one side.
struct Leaf<'a> {
    stored: &'a ColumnDescriptor,
    data_type: &'a DataType,
    storage: Storage,
    has_hint: bool,
}

impl<'a> Pair<'a> {
    pub fn new(sides: [&'a Description; 2]) -> Self {
        let schemas = sides.map(|side| side.parquet.as_ref().map(|origin| &origin.schema));
        let leaves = schemas.map(|schema| {
            let roots = schema.map(|schema| {
                Vec::from_iter(
                    (0..schema.num_columns()).map(|leaf| schema.get_column_root_idx(leaf)),
                )
            });
            let start = |column| {
                roots.as_ref().map_or(0, |roots| roots.partition_point(|&root| root < column))
            };
            let columns = schema.map_or(0, |schema| schema.root_schema().get_fields().len());
            Vec::from_iter((0..columns).map(|column| start(column)..start(column + 1)))
        });
        let is_one_schema =
            matches!(schemas, [Some(ours), Some(theirs)] if Arc::ptr_eq(ours, theirs));
        Self { sides, leaves, is_one_schema }
    }

    fn origin(&self, side: usize, positions: Positions) -> Option<(&'a Origin, usize)> {
        self.sides[side]
            .parquet
            .as_ref()
            .zip(positions[side].filter(|&column| column < self.leaves[side].len()))
    }

    fn leaves(&self, side: usize, positions: Positions) -> HashMap<String, Leaf<'a>> {
        let Some((origin, column)) = self.origin(side, positions) else { return HashMap::new() };
        let leaf = |((path, data_type), number): (_, usize)| {
            (
                path,
                Leaf {
                    stored: &origin.schema.columns()[number],
                    data_type,
                    storage: origin.storage_of(number),
                    has_hint: origin.arrow_hint.is_some(),
                },
            )
        };
        let data_type = self.sides[side].fields[column].data_type();
        let leaves = paths(data_type)
            .into_iter()
            .zip(leaf_types(data_type))
            .zip(self.leaves[side][column].clone());
        leaves.map(leaf).filter(|(_, leaf)| !leaf.data_type.is_null()).collect()
    }

    /// Checks what equal Arrow types leave open. The error says how the second side differs.
    pub fn check_alike(&self, positions: Positions) -> Result<()> {
        if self.is_one_schema {
            return Ok(());
        }
        let [ours, theirs] = [0, 1].map(|side| self.leaves(side, positions));
        for (path, their) in &theirs {
            // A new column's CRS must be found in our metadata, which takes only the keys that it
            // lacks.
            let (our, name) = (ours.get(path).unwrap_or(their), their.stored.path());
            let mut metadata = self.sides[1].metadata.clone();
            metadata.extend(self.sides[0].metadata.clone());
            let [our_meaning, their_meaning] =
                [meaning(our, &metadata), meaning(their, &self.sides[1].metadata)];
            if our_meaning != their_meaning {
                return Err(refusal!(
                    "the logical type or CRS of {name} is {their_meaning:.120}, not \
                     {our_meaning:.120}"
                ));
            } else if let [Some(ours), Some(theirs)] =
                [our, their].map(|leaf| field_id(leaf.stored.self_type()))
                && ours != theirs
            {
                return Err(refusal!("the field id of {name} is {theirs}, not {ours}"));
            }
        }
        let roots = [0, 1].map(|side| {
            self.origin(side, positions)
                .map(|(origin, column)| &origin.schema.root_schema().get_fields()[column])
        });
        let is_variant = |root: &Type| {
            matches!(root.get_basic_info().logical_type_ref(), Some(LogicalType::Variant(_)))
        };
        match roots {
            [Some(ours), Some(theirs)]
                if (is_variant(ours) || is_variant(theirs))
                    && optional(ours) != optional(theirs) =>
            {
                Err(refusal!(
                    "column ",
                    format!("{:?}", ours.name()),
                    " is a variant that is stored in another way"
                ))
            }
            [None, Some(theirs)] if positions[0].is_none() => {
                let ours = self.sides[0]
                    .parquet
                    .iter()
                    .flat_map(|origin| origin.schema.root_schema().get_fields());
                match field_id(theirs)
                    .and_then(|id| ours.into_iter().find(|ours| field_id(ours) == Some(id)))
                {
                    Some(ours) => Err(refusal!(format!(
                        "column {:?} has the field id of {:?}",
                        theirs.name(),
                        ours.name()
                    ))),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// The origin of `fields`. There is none if neither side has one, or if Parquet cannot hold them.
    pub fn merged(&self, fields: &Fields, union: &[Positions]) -> Option<Origin> {
        let origins = self.sides.map(|side| side.parquet.as_ref());
        let mut merged = origins[0].or(origins[1])?.clone();
        if self.is_one_schema && *fields == self.sides[0].fields {
            origins[1]?.storage.iter().for_each(|(&leaf, &more)| merged.add_storage(leaf, more));
            return Some(merged);
        }
        let (mut roots, mut hints, mut number) = (Vec::new(), Vec::new(), 0);
        merged.storage.clear();
        for (field, &positions) in fields.iter().zip(union) {
            let leaves = [0, 1].map(|side| self.leaves(side, positions));
            let paths = paths(field.data_type());
            for path in &paths {
                for leaf in leaves.iter().filter_map(|side| side.get(path)) {
                    merged.add_storage(number, leaf.storage);
                }
                number += 1;
            }
            let (root, hint) = self
                .whole(field, positions)
                .or_else(|| Some((pieced(field, paths, &leaves).ok()?, Field::clone(field))))?;
            roots.push(root);
            hints.push(hint);
        }
        let root =
            Type::group_type_builder(merged.schema.name()).with_fields(roots).build().ok()?;
        let has_hint =
            origins.iter().any(|origin| origin.is_none_or(|origin| origin.arrow_hint.is_some()));
        Some(Origin {
            schema: Arc::new(SchemaDescriptor::new(root.into())),
            arrow_hint: has_hint.then(|| hints.into()),
            storage: merged.storage,
        })
    }

    /// A side's column and its Arrow type, if it is the same but for being nullable.
    fn whole(&self, field: &Field, positions: Positions) -> Option<(TypePtr, Field)> {
        (0..2).find_map(|side| {
            let (origin, column) = self.origin(side, positions)?;
            let (own, root) = (
                &self.sides[side].fields[column],
                &origin.schema.root_schema().get_fields()[column],
            );
            let hint =
                origin.arrow_hint.as_ref().and_then(|hints| hints.get(column)).unwrap_or(own);
            let root = match (
                own.is_nullable() == field.is_nullable(),
                root.get_basic_info().repetition(),
            ) {
                _ if (own.name(), own.data_type()) != (field.name(), field.data_type()) => {
                    return None;
                }
                (true, _) => root.clone(),
                (false, Repetition::REQUIRED) => optional(root)?,
                (false, _) => return None,
            };
            Some((root, Field::clone(hint).with_nullable(field.is_nullable())))
        })
    }
}

/// A column that is made of its Arrow type, but for leaves of bytes, which keep a side's meaning.
fn pieced(
    field: &Field,
    paths: Vec<String>,
    sides: &[HashMap<String, Leaf>; 2],
) -> Result<TypePtr> {
    let mut leaves = paths.into_iter().zip(leaf_types(field.data_type()));
    replace_leaves(&derived(field)?, &mut |made| {
        let own = leaves.next().and_then(|(path, data_type)| {
            let is_bytes = |leaf: &&Leaf| {
                matches!(
                    leaf.stored.physical_type(),
                    Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY
                ) && working(leaf.data_type) == working(data_type)
            };
            sides.iter().filter_map(|side| side.get(&path)).find(is_bytes)
        });
        let repetition = made.get_basic_info().repetition();
        own.map_or(Ok(made.clone()), |own| {
            Ok(copied(own.stored.self_type(), made.name(), repetition)?)
        })
    })
}

fn optional(root: &Type) -> Option<TypePtr> {
    copied(root, root.name(), Repetition::OPTIONAL).ok()
}

fn copied(node: &Type, name: &str, repetition: Repetition) -> parquet::errors::Result<TypePtr> {
    let (converted, logical) =
        (node.get_basic_info().converted_type(), node.get_basic_info().logical_type_ref().cloned());
    match node {
        Type::GroupType { fields, .. } => Type::group_type_builder(name)
            .with_fields(fields.clone())
            .with_repetition(repetition)
            .with_converted_type(converted)
            .with_logical_type(logical)
            .with_id(field_id(node))
            .build(),
        &Type::PrimitiveType { physical_type, type_length, scale, precision, .. } => {
            Type::primitive_type_builder(name, physical_type)
                .with_length(type_length)
                .with_precision(precision)
                .with_scale(scale)
                .with_repetition(repetition)
                .with_converted_type(converted)
                .with_logical_type(logical)
                .with_id(field_id(node))
                .build()
        }
    }
    .map(Arc::new)
}

/// For each leaf, what finds it in another file: its structs' names, and its side of each map.
fn paths(data_type: &DataType) -> Vec<String> {
    let below = |step: String, field: &Field| {
        Vec::from_iter(paths(field.data_type()).into_iter().map(|rest| format!("{step}.{rest}")))
    };
    match (data_type, children(data_type)) {
        (_, []) => vec![String::new()],
        (DataType::Struct(_), members) => {
            members.iter().flat_map(|member| below(member.name().to_lowercase(), member)).collect()
        }
        (DataType::Map(entries, _), _) => children(entries.data_type())
            .iter()
            .enumerate()
            .flat_map(|(side, member)| below(side.to_string(), member))
            .collect(),
        (_, [item, ..]) => paths(item.data_type()),
    }
}

fn meaning(&Leaf { stored: leaf, has_hint, .. }: &Leaf, metadata: &Metadata) -> String {
    let crs =
        |crs: &Option<String>| crs_name(&json!(crs.as_deref().unwrap_or("OGC:CRS84")), metadata);
    match (leaf.logical_type_ref(), leaf.converted_type()) {
        (Some(LogicalType::Geometry(geometry)), _) => format!("GEOMETRY in {}", crs(&geometry.crs)),
        (Some(LogicalType::Geography(geography)), _) => {
            format!(
                "GEOGRAPHY in {}, with {:?} edges",
                crs(&geography.crs),
                geography.algorithm().unwrap_or_default()
            )
        }
        // Arrow's writers say this of times that have no zone.
        (Some(LogicalType::Time(time)), _) if time.is_adjusted_to_u_t_c && !has_hint => {
            "TIME in UTC".into()
        }
        (Some(LogicalType::Uuid), _) => "UUID".into(),
        (_, kind @ (ConvertedType::JSON | ConvertedType::BSON | ConvertedType::INTERVAL)) => {
            kind.to_string()
        }
        _ => "plain".into(),
    }
}
