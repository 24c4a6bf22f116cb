//! One description for all the files of a dataset.

use std::path::Path;
use std::sync::Arc;

use arrow_schema::{Field, Fields};
use curvefold_base::words::some_of;
use curvefold_base::{Error, InFile, Message, Result, message, refusal};
use curvefold_order::geometry;

use super::labels::Wanted;
use super::unify::{self, Changes};
use crate::format::writers::pandas::{self, Pandas, RangeIndex};
use crate::format::writers::{avro, spark};
use crate::format::{Description, Metadata, geo, parquet, provenance};

pub struct Merger {
    pub description: Description,
    /// For each column, the file that gave it its type.
    pub sources: Vec<Arc<Path>>,
    first: Arc<Path>,
    /// A file whose old dates are in another calendar than those of the first, and the first.
    pub calendar_clash: Option<[Arc<Path>; 2]>,
    keeps_index: bool,
    changes: Changes,
}

pub fn differs_from(other: &Path, error: Error) -> Error {
    error.reworded(|how| message!("differs from ", other.display(), ": ", how))
}

impl Merger {
    pub fn new(description: &Description, path: &Path) -> Self {
        let first = Arc::<Path>::from(path);
        let sources = vec![first.clone(); description.fields.len()];
        Self {
            description: description.clone(),
            sources,
            first,
            calendar_clash: None,
            keeps_index: true,
            changes: Changes::default(),
        }
    }

    /// Makes the description that of another file's rows as well.
    pub fn add(&mut self, theirs: &Description, path: &Path) -> Result<()> {
        let (ours, path) = (&mut self.description, Arc::<Path>::from(path));
        let pairs = unify::pairs(&ours.fields, &theirs.fields);
        if pairs.iter().all(Option::is_none) && !pairs.is_empty() && !ours.fields.is_empty() {
            return Err(refusal!(
                "it has no column in common with ",
                self.first.display(),
                " or any other file before it, so they are not one table"
            ));
        }
        let union = unify::union(ours.fields.len(), &pairs);
        let geos = [geometry::metadata(&ours.metadata)?, geometry::metadata(&theirs.metadata)?];
        let frames = [&ours.metadata, &theirs.metadata].map(Pandas::read);
        let entries =
            frames.each_ref().map(|frame| frame.as_ref().map(Pandas::entries).unwrap_or_default());
        let origins = parquet::Pair::new([ours, theirs]);

        self.sources.resize(union.len(), path.clone());
        let mut fields = Vec::with_capacity(union.len());
        for (&positions @ [our, their], source) in union.iter().zip(&mut self.sources) {
            let sides = [our.map(|i| &ours.fields[i]), their.map(|i| &theirs.fields[i])];
            let name = sides[0].or(sides[1]).map_or("", |field| field.name());
            let mut merge = || {
                if let [Some(our), Some(their)] =
                    sides.map(|side| side.filter(|field| !field.data_type().is_null()))
                {
                    geo::check_alike([
                        (our, &geos[0], &ours.metadata),
                        (their, &geos[1], &theirs.metadata),
                    ])?;
                    pandas::check_alike(
                        name,
                        [
                            entries[0].get(name).copied(),
                            entries[1].get(their.name().as_str()).copied(),
                        ],
                    )?;
                }
                origins.check_alike(positions)?;
                unify::field(sides, name, &mut self.changes)
            };
            let field = merge().map_err(|error| differs_from(source, error))?;
            if sides[0].is_some_and(|our| our.data_type() != field.data_type()) {
                *source = path.clone();
            }
            if let Some(their) = sides[1].map(|their| their.name()).filter(|their| *their != name) {
                self.changes.add(name, "name", format!("is also spelt {their:?}"));
            }
            fields.push(field);
        }
        let fields = Fields::from(fields);
        let origin = origins.merged(&fields, &union);

        let has_moved = !union.iter().enumerate().all(|(i, &positions)| positions == [Some(i); 2]);
        if has_moved || fields != ours.fields || fields != theirs.fields {
            avro::forget(&mut ours.metadata);
        }
        if !pairs.iter().flatten().is_sorted() {
            self.changes.add("", "order", "columns are matched by name".into());
        }
        if frames.iter().any(Option::is_some)
            && (has_moved || frames[0] != frames[1] || fields != ours.fields)
        {
            let own =
                [(0, &*ours), (1, theirs)].map(|(side, description)| {
                    Vec::from_iter(union.iter().map(|positions| {
                        positions[side].map(|i| Field::clone(&description.fields[i]))
                    }))
                });
            let own =
                own.each_ref().map(|fields| Vec::from_iter(fields.iter().map(Option::as_ref)));
            pandas::merge(
                &mut ours.metadata,
                &fields,
                [0, 1].map(|side| (frames[side].as_ref(), &own[side][..])),
                &mut self.keeps_index,
            );
        }
        if spark::Calendar::of(&ours.metadata) != spark::Calendar::of(&theirs.metadata) {
            self.calendar_clash.get_or_insert([path, self.first.clone()]);
        }
        spark::merge(&mut ours.metadata, &theirs.metadata)
            .map_err(|error| differs_from(&self.first, error))?;
        geo::merge(ours, theirs, &pairs)?;
        for (key, value) in theirs.metadata.iter().filter(|(key, _)| !is_merged(key)) {
            ours.metadata.entry(key.clone()).or_insert_with(|| value.clone());
        }
        (ours.fields, ours.parquet) = (fields, origin);
        self.note_plain_indexes();
        Ok(())
    }

    /// Says whether the table has a column for the range's labels, which it adds if that is `wanted`.
    pub fn take_labels(&mut self, range: &RangeIndex, wanted: Wanted) -> Result<bool> {
        let Self { description, sources, keeps_index, .. } = self;
        match description.fields.find(&range.column) {
            Some((_, field)) if field.data_type().is_integer() => return Ok(true),
            Some((column, field)) if range.has_name() => {
                let (name, kind) = (field.name(), field.data_type());
                return Err(refusal!(
                    "column {name:?} is {kind}, but in other files it is pandas' index of integers"
                ))
                .in_file(&sources[column]);
            }
            None if wanted != Wanted::No => {}
            _ => return Ok(false),
        }
        *keeps_index &= !Pandas::read(&description.metadata).is_some_and(|own| own.has_index());
        range.store(description, wanted == Wanted::ForSomeRows);
        sources.push(sources[0].clone());
        if let Some(pandas) = Pandas::read(&description.metadata).filter(|_| !*keeps_index) {
            pandas.write_without_index(&mut description.metadata);
        }
        self.note_plain_indexes();
        Ok(true)
    }

    fn note_plain_indexes(&mut self) {
        if !self.keeps_index {
            self.changes.add("", "index", "pandas' indexes differ, and are plain columns".into());
        }
    }

    pub fn note(&self) -> Option<Message> {
        let changes = some_of(self.changes.0.values());
        (!changes.is_empty())
            .then(|| message!("the files differ, and were given one schema: {changes}"))
    }

    /// The metadata of a partition, whose own files had `own`.
    pub fn metadata_for(&self, mut own: Metadata) -> Metadata {
        // A column may refer to a CRS in the metadata of another partition's file.
        let is_shared = |key: &str| {
            is_merged(key)
                || self.description.fields.iter().any(|field| {
                    field
                        .extension_type_metadata()
                        .is_some_and(|about| about.contains(&format!("projjson:{key}")))
                })
        };
        own.retain(|key, _| !is_merged(key));
        let shared = self.description.metadata.iter().filter(|(key, _)| is_shared(key));
        own.extend(shared.map(|(key, value)| (key.clone(), value.clone())));
        own
    }
}

/// Whether metadata of this key describes the columns, and so is the same in all partitions.
fn is_merged(key: &str) -> bool {
    [geometry::METADATA_KEY, pandas::KEY].contains(&key)
        || avro::KEYS.contains(&key)
        || key.starts_with(spark::PREFIX)
}

/// Makes `ours` true of one more file of the same partition.
pub fn merge_own_metadata(ours: &mut Metadata, theirs: &Metadata) {
    provenance::merge(ours, theirs);
    for (key, value) in theirs.iter().filter(|(key, _)| !is_merged(key)) {
        ours.entry(key.clone()).or_insert_with(|| value.clone());
    }
}
