//! Shows `tracing`'s spans as NVTX ranges, with no edits to the code that makes them.
//!
//! ```
//! use nvtx_runtime::tracing::{NvtxConfig, NvtxLayer};
//! use tracing_subscriber::prelude::*;
//!
//! let layer = NvtxLayer::new(NvtxConfig { max_level: tracing::Level::DEBUG });
//! tracing_subscriber::registry().with(layer).init();
//!
//! // A range named `prove{segment=42,phase=prover}`.
//! let _entered = tracing::debug_span!("prove", segment = 42, phase = "prover").entered();
//! ```

mod entered;
mod fields;
mod shown;

use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::LookupSpan;

use crate::backend;
use crate::registry::LiveDomain;
use fields::Fields;
use shown::Shown;

/// Which spans an [`NvtxLayer`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NvtxConfig {
    /// The most verbose level that is shown; `INFO` by default. Other layers still see the rest.
    pub max_level: Level,
}

impl Default for NvtxConfig {
    fn default() -> Self {
        Self { max_level: Level::INFO }
    }
}

/// Pushes a range each time a span is entered, and pops it when the span is exited.
///
/// The range is named `name`, or `name{field=value,…}`, and has the span's fields as typed fields. One
/// that is recorded later is a field of the open range at once, and in the name from the next enter.
#[derive(Clone, Debug, Default)]
pub struct NvtxLayer {
    config: NvtxConfig,
    events_as_marks: bool,
    crate_domains: bool,
    payload_field: Option<&'static str>,
}

impl NvtxLayer {
    /// A layer that shows spans in NVTX's default domain.
    #[must_use]
    pub fn new(config: NvtxConfig) -> Self {
        Self { config, ..Self::default() }
    }

    /// Also shows each event, as a mark named by its message and fields.
    #[must_use]
    pub fn with_events_as_marks(self) -> Self {
        Self { events_as_marks: true, ..self }
    }

    /// Puts each span in a domain named after the crate of its target.
    #[must_use]
    pub fn with_crate_domains(self) -> Self {
        Self { crate_domains: true, ..self }
    }

    /// Makes the field `name` the payload where it is a number or `bool`, and leaves it out of the
    /// range's name.
    #[must_use]
    pub fn with_payload_field(self, name: &'static str) -> Self {
        Self { payload_field: Some(name), ..self }
    }

    /// The domain in which to show this span or event, if it is to be shown.
    fn domain_for(&self, metadata: &Metadata<'_>) -> Option<&'static LiveDomain> {
        if !backend::may_be_attached() || *metadata.level() > self.config.max_level {
            return None;
        }
        let name = if self.crate_domains { metadata.target().split("::").next()? } else { "" };
        let domain = LiveDomain::named(name)?;
        let level = match *metadata.level() {
            Level::TRACE => crate::Level::Trace,
            Level::DEBUG => crate::Level::Debug,
            _ => crate::Level::Info,
        };
        domain.threshold.is_none_or(|threshold| threshold.shows(level)).then_some(domain)
    }
}

// A field's `Debug` may itself use `tracing`, so none is formatted while a span is locked.
impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for NvtxLayer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let Some(domain) = self.domain_for(attributes.metadata()) else { return };
        let Some(span) = context.span(id) else { return };
        let mut fields = Fields::new(self.payload_field);
        attributes.record(&mut fields);
        if let Some(shown) = Shown::new(domain, attributes.metadata(), None, fields) {
            span.extensions_mut().replace(shown);
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if !backend::may_be_attached() {
            return;
        }
        let Some(span) = context.span(id) else { return };
        if span.extensions().get::<Shown>().is_none() {
            return;
        }
        let mut late = Fields::new(self.payload_field);
        values.record(&mut late);
        entered::for_each_key(id, |key| shown::record(key, &late));
        if let Some(shown) = span.extensions_mut().get_mut::<Shown>() {
            shown.add(late);
        }
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        if backend::may_be_attached()
            && let Some(span) = context.span(id)
            && let Some(shown) = span.extensions().get::<Shown>()
        {
            entered::enter(id, shown);
        }
    }

    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        if backend::may_be_attached() {
            entered::exit(id);
        }
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if self.events_as_marks
            && let Some(domain) = self.domain_for(event.metadata())
        {
            let mut fields = Fields::new(self.payload_field);
            event.record(&mut fields);
            let name = fields.take("message");
            if let Some(shown) = Shown::new(domain, event.metadata(), name, fields) {
                shown.mark();
            }
        }
    }
}
