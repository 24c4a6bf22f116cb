//! Any value of a working type as a string of bytes, and back.
//!
//! Values are written a *run* at a time: one row's value, or the items of one list. A run of none
//! takes no bytes. Any other is:
//!
//! 1. a byte that says whether some are null and, if so, a byte for each;
//! 2. the values, by their type:
//!    - of a fixed width: as they lie, with a byte for a boolean
//!    - strings and lists: their lengths, and then all their bytes, or all their items as a run
//!    - structs: a run for each member

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array, make_array};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, NullBufferBuilder, ScalarBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, FieldRef, UnionMode};
use arrow_select::take::take;
use curvefold_base::{Result, refusal};
use curvefold_order::types::{children, convert, working};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Fixed(usize),
    Boolean,
    String,
    List,
    /// Each row has this many values in each child, if there are any children.
    Members(usize),
    /// Each row is its type's id, and then a run of one value of that type.
    Union,
}

impl Kind {
    fn of(data_type: &DataType) -> Self {
        match *data_type {
            DataType::Boolean => Self::Boolean,
            DataType::FixedSizeBinary(width) => Self::Fixed(width as usize),
            DataType::LargeUtf8 | DataType::LargeBinary => Self::String,
            DataType::List(_) | DataType::LargeList(_) | DataType::Map(..) => Self::List,
            DataType::FixedSizeList(_, length) => Self::Members(length as usize),
            DataType::Union(..) => Self::Union,
            _ => data_type.primitive_width().map_or(Self::Members(1), Self::Fixed),
        }
    }
}

/// The position among a union's children of the one with this id.
fn variant(union: &DataType, id: u8) -> usize {
    let DataType::Union(fields, _) = union else { return 0 };
    fields.iter().position(|(own, _)| own as u8 == id).unwrap_or(0)
}

pub struct Serializer {
    data_type: DataType,
    kind: Kind,
    nulls: Option<NullBuffer>,
    /// Values of a fixed width, strings, a byte for each boolean, or a union's ids.
    bytes: Buffer,
    /// Into the bytes or the items. For a union, each row's position in its child.
    offsets: ScalarBuffer<i64>,
    children: Vec<Self>,
}

impl Serializer {
    pub fn new(array: &ArrayRef) -> Result<Self> {
        let (data, kind) = (array.to_data(), Kind::of(array.data_type()));
        let widened = |offsets: &[i32]| offsets.iter().map(|&offset| i64::from(offset)).collect();
        let offsets = match array.data_type() {
            DataType::LargeUtf8 | DataType::LargeBinary | DataType::LargeList(_) => {
                ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len() + 1)
            }
            DataType::List(_) | DataType::Map(..) => widened(&data.buffer(0)[..=data.len()]),
            DataType::Union(_, UnionMode::Dense) => widened(&data.buffer(1)[..data.len()]),
            DataType::Union(_, UnionMode::Sparse) => (0..data.len() as i64).collect(),
            _ => Vec::new().into(),
        };
        let bytes = match kind {
            Kind::Fixed(width) => data.buffers()[0].slice(data.offset() * width),
            Kind::Boolean => {
                Vec::from_iter(array.as_boolean().values().iter().map(u8::from)).into()
            }
            Kind::String => data.buffers()[1].clone(),
            Kind::Union => data.buffers()[0].slice(data.offset()),
            Kind::List | Kind::Members(_) => Buffer::default(),
        };
        // Only a union's children can have other than working types.
        let child = |child: &ArrayData| {
            Self::new(&convert(&make_array(child.clone()), &working(child.data_type()))?)
        };
        Ok(Self {
            data_type: array.data_type().clone(),
            kind,
            nulls: array.nulls().filter(|nulls| nulls.null_count() > 0).cloned(),
            bytes,
            offsets,
            children: data.child_data().iter().map(child).collect::<Result<_>>()?,
        })
    }

    pub fn write(&self, rows: Range<usize>, out: &mut Vec<u8>) {
        if rows.is_empty() {
            return;
        }
        let nulls = self.nulls.as_ref().filter(|nulls| rows.clone().any(|row| nulls.is_null(row)));
        out.push(nulls.is_some().into());
        if let Some(nulls) = nulls {
            out.extend(rows.clone().map(|row| u8::from(nulls.is_valid(row))));
        }
        match self.kind {
            Kind::Fixed(width) => out.extend(&self.bytes[rows.start * width..rows.end * width]),
            Kind::Boolean => out.extend(&self.bytes[rows]),
            Kind::String | Kind::List => {
                let offsets = &self.offsets[rows.start..=rows.end];
                offsets.windows(2).for_each(|ends| out.extend((ends[1] - ends[0]).to_le_bytes()));
                let inner = offsets[0] as usize..offsets[rows.len()] as usize;
                match self.children.first() {
                    Some(items) => items.write(inner, out),
                    None => out.extend(&self.bytes[inner]),
                }
            }
            Kind::Members(count) => {
                for child in &self.children {
                    child.write(rows.start * count..rows.end * count, out);
                }
            }
            Kind::Union => {
                for row in rows {
                    let (id, at) = (self.bytes[row], self.offsets[row] as usize);
                    out.push(id);
                    self.children[variant(&self.data_type, id)].write(at..at + 1, out);
                }
            }
        }
    }
}

/// Its fields mirror those of a [`Serializer`].
pub struct Deserializer {
    data_type: DataType,
    kind: Kind,
    rows: usize,
    nulls: NullBufferBuilder,
    bytes: Vec<u8>,
    offsets: Vec<i64>,
    children: Vec<Self>,
}

impl Deserializer {
    /// `rows` is the number that is expected.
    pub fn new(data_type: &DataType, rows: usize) -> Self {
        let kind = Kind::of(data_type);
        let types = match data_type {
            DataType::Union(fields, _) => Vec::from_iter(fields.iter().map(|(_, field)| field)),
            other => children(other).iter().collect(),
        };
        let child_rows = if let Kind::Members(count) = kind { rows * count } else { 0 };
        let child = |field: &&FieldRef| Self::new(&working(field.data_type()), child_rows);
        Self {
            data_type: data_type.clone(),
            kind,
            rows: 0,
            nulls: NullBufferBuilder::new(rows),
            bytes: Vec::with_capacity(if let Kind::Fixed(width) = kind { rows * width } else { 0 }),
            offsets: if kind == Kind::Union { Vec::new() } else { vec![0] },
            children: types.iter().map(child).collect(),
        }
    }

    /// Takes a run of values off the front of `source`.
    pub fn read(&mut self, rows: usize, source: &mut &[u8]) {
        fn front<'a>(source: &mut &'a [u8], count: usize) -> &'a [u8] {
            source.split_off(..count).expect("a serializer wrote these bytes")
        }
        if rows == 0 {
            return;
        }
        self.rows += rows;
        match front(source, 1) {
            [0] => self.nulls.append_n_non_nulls(rows),
            _ => front(source, rows).iter().for_each(|&valid| self.nulls.append(valid == 1)),
        }
        match self.kind {
            Kind::Fixed(width) => self.bytes.extend(front(source, rows * width)),
            Kind::Boolean => self.bytes.extend(front(source, rows)),
            Kind::String | Kind::List => {
                let start = self.offsets[self.offsets.len() - 1];
                let (lengths, mut end) = (front(source, 8 * rows).as_chunks().0, start);
                self.offsets.extend(lengths.iter().map(|&length| {
                    end += i64::from_le_bytes(length);
                    end
                }));
                match self.children.first_mut() {
                    Some(items) => items.read((end - start) as usize, source),
                    None => self.bytes.extend(front(source, (end - start) as usize)),
                }
            }
            Kind::Members(count) => {
                self.children.iter_mut().for_each(|child| child.read(rows * count, source));
            }
            Kind::Union => {
                for _ in 0..rows {
                    let id = front(source, 1)[0];
                    let child = &mut self.children[variant(&self.data_type, id)];
                    self.bytes.push(id);
                    self.offsets.push(child.rows as i64);
                    child.read(1, source);
                }
            }
        }
    }

    pub fn finish(mut self) -> Result<ArrayRef> {
        self.bytes.shrink_to_fit();
        self.offsets.shrink_to_fit();
        let mut children =
            self.children.into_iter().map(Self::finish).collect::<Result<Vec<_>>>()?;
        let narrowed = |offsets: &[i64]| -> Result<Buffer> {
            let offsets = offsets.iter().map(|&offset| i32::try_from(offset));
            let too_long =
                |_| refusal!("a list has too many items for its type; make it a large list");
            Ok(offsets.collect::<Result<Vec<_>, _>>().map_err(too_long)?.into())
        };
        let buffers = match (&self.data_type, self.kind) {
            (_, Kind::Fixed(_)) => vec![self.bytes.into()],
            (_, Kind::Boolean) => {
                vec![
                    BooleanBuffer::collect_bool(self.rows, |row| self.bytes[row] == 1).into_inner(),
                ]
            }
            (_, Kind::String) => vec![self.offsets.into(), self.bytes.into()],
            (DataType::LargeList(_), _) => vec![self.offsets.into()],
            (_, Kind::List) => vec![narrowed(&self.offsets)?],
            (DataType::Union(fields, mode), _) => {
                for ((id, field), child) in fields.iter().zip(&mut children) {
                    if *mode == UnionMode::Sparse {
                        let rows = self.bytes.iter().zip(&self.offsets);
                        let own = rows.map(|(&of, &at)| (of == id as u8).then_some(at));
                        *child = take(child, &Int64Array::from_iter(own), None)?;
                    }
                    *child = convert(child, field.data_type())?;
                }
                let offsets = (*mode == UnionMode::Dense).then(|| narrowed(&self.offsets));
                [self.bytes.into()].into_iter().chain(offsets.transpose()?).collect()
            }
            _ => Vec::new(),
        };
        let data = ArrayData::builder(self.data_type)
            .len(self.rows)
            .nulls(self.nulls.finish())
            .buffers(buffers)
            .child_data(children.iter().map(|child| child.to_data()).collect())
            .align_buffers(true);
        Ok(make_array(data.build()?))
    }
}
