//! CSV as people save it.

/// What settles a file that could be read in more than one way.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub delimiter: Option<u8>,
    pub encoding: Option<String>,
    pub no_header: bool,
}
