//! Evaluates the macros' `payload = …`.

use nvtx_protocol::Payload;

/// `Into<Payload>`, with a better error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an NVTX payload",
    label = "expected an integer, a float or a `bool`",
    note = "text goes in a field: `fields(path)`"
)]
pub trait Number {
    /// The payload.
    fn into_payload(self) -> Payload;
}

#[diagnostic::do_not_recommend]
impl<T: Into<Payload>> Number for T {
    #[inline]
    fn into_payload(self) -> Payload {
        self.into()
    }
}

/// The bound refuses an expression that moves or changes a variable, since the program would then
/// do something else under a profiler.
#[inline]
pub fn evaluate(payload: impl Fn() -> Payload) -> Option<Payload> {
    Some(payload())
}
