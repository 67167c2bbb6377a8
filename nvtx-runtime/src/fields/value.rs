//! What a field can hold.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

use nvtx_protocol::Payload;

/// The value of a field of the plain API.
///
/// Numbers, `bool`s and strings convert into one, and so does an `Option` of those.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Value<'a> {
    /// The field is left out.
    None,
    /// An integer or a float.
    Number(Payload),
    /// `true` or `false`.
    Bool(bool),
    /// A string.
    Text(&'a str),
    /// The text that this writes. It is formatted only if the range is shown.
    Display(&'a dyn Display),
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::None => f.write_str("None"),
            Self::Number(number) => Display::fmt(&number, f),
            Self::Bool(flag) => Display::fmt(&flag, f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Display(text) => write!(f, "{:?}", text.to_string()),
        }
    }
}

/// A type that the macros take as a field without `%` or `?`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field as it is",
    label = "expected an integer, a float, a `bool`, a string or an `Option` of those",
    note = "write `%` before the value to use its `Display`, or `?` for its `Debug`"
)]
pub trait Field {
    /// The value.
    fn value(&self) -> Value<'_>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl From<$type> for Value<'_> {
            #[inline]
            fn from(number: $type) -> Self {
                Self::Number(number.into())
            }
        }

        #[diagnostic::do_not_recommend]
        impl Field for $type {
            #[inline]
            fn value(&self) -> Value<'_> {
                (*self).into()
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64);

macro_rules! fields {
    ($([$($generics:tt)*] $($type:ty),+ => |$it:ident| $value:expr;)+) => {$(
        fields!(@each [$($generics)*] |$it| $value; $($type),+);
    )+};
    (@each $generics:tt |$it:ident| $value:expr; $($type:ty),+) => {$(
        fields!(@one $generics |$it| $value; $type);
    )+};
    (@one [$($generics:tt)*] |$it:ident| $value:expr; $type:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Field for $type {
            #[inline]
            fn value(&self) -> Value<'_> {
                let $it = self;
                $value
            }
        }
    };
}

fields! {
    [] bool => |flag| Value::Bool(*flag);
    [] str, String, Cow<'_, str> => |text| Value::Text(text);
    [] char => |character| Value::Display(character);
    // NVTX's widest numbers have 64 bits, and a number that was clamped would be wrong.
    [] u128 => |wide| u64::try_from(*wide).map_or(Value::Display(wide), Value::from);
    [] i128 => |wide| i64::try_from(*wide).map_or(Value::Display(wide), Value::from);
    [] NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize> => |it| it.get().into();
    [] NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<isize> => |it| it.get().into();
    [T: Field] Option<T> => |maybe| maybe.as_ref().map_or(Value::None, T::value);
    [T: Field + ?Sized] &T, &mut T, Box<T>, Rc<T>, Arc<T> => |pointer| T::value(pointer);
}

impl From<bool> for Value<'_> {
    #[inline]
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl<'a, T: Field + ?Sized> From<&'a T> for Value<'a> {
    #[inline]
    fn from(field: &'a T) -> Self {
        field.value()
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    #[inline]
    fn from(maybe: Option<T>) -> Self {
        maybe.map_or(Self::None, T::into)
    }
}
