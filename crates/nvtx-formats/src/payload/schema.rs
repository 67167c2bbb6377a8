//! What a client registered and sent, as it gave it. `nvtx_protocol::ext` names the numbers.

/// The layout of a struct or union. What the client did not give is 0 or empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// Its name.
    pub name: String,
    /// One of `ext::schema::kind`.
    pub kind: u64,
    /// Of `ext::schema::flag`.
    pub flags: u64,
    /// Its size in bytes, padding included.
    pub static_size: u64,
    /// The most that a member is aligned to.
    pub pack_align: u64,
    /// Its members.
    pub entries: Vec<Entry>,
}

/// A member of a [`Schema`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Its description. In the first entry, `nvtx-runtime` says there where the annotation is.
    pub description: String,
    /// Of `ext::entry::flag`.
    pub flags: u64,
    /// One of `ext::entry::types`, or the id of a schema or enum.
    pub type_id: u64,
    /// A length, or the index of what holds a length or a union's selector.
    pub detail: u64,
    /// In bytes. After the first entry, 0 means wherever C would put it.
    pub offset: u64,
    /// Its unit or clock.
    pub semantics: Semantics,
}

/// What a list of `nvtxSemanticsHeader_t` says of a counter or a timestamp.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Semantics {
    /// A counter's unit.
    pub unit: String,
    /// The flags of `ext::counter::CounterSemantics`.
    pub counter_flags: u64,
    /// A value times this, over the denominator, is in the unit.
    pub scale_numerator: u64,
    /// See the numerator.
    pub scale_denominator: u64,
    /// One of `ext::time::clock`, or a registered id.
    pub clock: u64,
}

/// Names for the values of an integer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Enum {
    /// Its name.
    pub name: String,
    /// Of a value, in bytes.
    pub size: u64,
    /// The named values.
    pub variants: Vec<Variant>,
}

/// A named value of an [`Enum`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: u64,
    /// Whether it is bits that combine with others.
    pub is_flag: bool,
}

/// A counter, or a group that is sampled together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counter {
    /// Its name.
    pub name: String,
    /// A numeric type, or the schema of a group.
    pub schema_id: u64,
    /// Holds for each member that has none of its own.
    pub semantics: Semantics,
}

/// One of an event's payloads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blob<'a> {
    /// A registered id, a predefined type, or a constant of `ext::payload::Data`.
    pub schema_id: u64,
    /// Where the bytes were in the client's memory; 0 if that is not known.
    pub address: u64,
    /// The bytes.
    pub bytes: &'a [u8],
}

/// Gives the text of a registered string's handle.
pub type Strings<'a> = &'a dyn Fn(u64) -> Option<&'a str>;
