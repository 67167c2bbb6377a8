//! Emits ranges and marks, for the macros and the plain API alike.

use std::fmt;

use nvtx_protocol::Payload;
use nvtx_protocol::abi::{EventAttributes, Handle};

use crate::call::{Call, InCall};
use crate::color::{self, Color};
use crate::filter::Level;
use crate::links::Links;
use crate::registry::{Event, LiveDomain, Message, Pushed, Started};
use crate::text::Text;

/// A name that the tool holds, and the colour that `by_name` gives it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Registered {
    pub(crate) handle: Handle,
    pub(crate) rgb: u32,
}

/// The name of one range or mark.
#[derive(Clone, Copy, Debug)]
pub enum Label<'a> {
    /// The style's own.
    Own,
    /// An interpolated name.
    Format(fmt::Arguments<'a>),
    /// One that was interpolated earlier.
    Text(&'a Text),
    /// One that was interpolated where a job was wrapped.
    Registered(Option<Registered>),
}

/// What all the ranges of one annotation have in common.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub(crate) domain: &'static LiveDomain,
    pub(crate) name: Registered,
    pub(crate) color: Option<Color>,
    category: u32,
    shown: bool,
}

/// A pushed range that is the thread's current call.
#[derive(Debug)]
pub struct OpenCall {
    _range: Option<Pushed>,
    _current: InCall,
}

impl Style {
    pub(crate) fn new(
        domain: &'static LiveDomain,
        level: Level,
        category: Option<&str>,
        color: Option<Color>,
    ) -> Self {
        let shown = domain.shows(level);
        let category = category.filter(|_| shown).map_or(0, |name| domain.category(name));
        Self { domain, name: Registered::default(), color, category, shown }
    }

    /// Whether the filter lets it through. If not, its payload and name are not evaluated.
    #[inline]
    pub fn is_shown(&self) -> bool {
        self.shown
    }

    pub(crate) fn opens_call(&self) -> bool {
        self.color == Some(Color::Auto)
    }

    /// Emits a mark.
    pub fn mark(&self, payload: Option<Payload>, label: &Label<'_>) -> Option<()> {
        self.emit(Call::current, payload, label, |event| self.domain.mark(event))
    }

    /// Opens a pushed range.
    pub fn push(&self, payload: Option<Payload>, label: &Label<'_>) -> Option<Pushed> {
        self.emit(Call::current, payload, label, |event| self.domain.push(event))
    }

    /// Opens a call.
    pub fn call(&self, payload: Option<Payload>, label: &Label<'_>) -> Option<OpenCall> {
        let (links, call) = (Links::get()?, Call::next(self.domain));
        let range = self.push_in(Some(call), payload, label);
        call.announce(links, Call::current(), self.shown);
        Some(OpenCall { _range: range, _current: InCall::new(call) })
    }

    /// What a range with its own name and no payload sends, if that is the same every time.
    pub(crate) fn constant_attributes(&self) -> Option<EventAttributes> {
        let varies = matches!(self.color, Some(Color::Auto | Color::Inherit));
        self.emit(|| None, None, &Label::Own, |event| event.encode()).filter(|_| !varies)
    }

    pub(crate) fn push_in(
        &self,
        call: Option<Call>,
        payload: Option<Payload>,
        label: &Label<'_>,
    ) -> Option<Pushed> {
        self.emit(|| call, payload, label, |event| self.domain.push(event))
    }

    pub(crate) fn start_in(
        &self,
        call: Option<Call>,
        payload: Option<Payload>,
        label: &Label<'_>,
    ) -> Option<Started> {
        self.emit(|| call, payload, label, |event| self.domain.start(event))
    }

    #[inline]
    fn emit<T>(
        &self,
        call: impl FnOnce() -> Option<Call>,
        payload: Option<Payload>,
        label: &Label<'_>,
        send: impl FnOnce(&Event<'_>) -> T,
    ) -> Option<T> {
        if !self.shown {
            return None;
        }
        let name = match *label {
            Label::Own | Label::Registered(None) => self.name,
            Label::Registered(Some(name)) => name,
            Label::Text(text) => {
                return Some(send(&self.event(call, payload, Message::Inline(text), 0)));
            }
            Label::Format(arguments) => {
                let send = |text: &Text| send(&self.event(call, payload, Message::Inline(text), 0));
                return Some(Text::with_formatted(arguments, send));
            }
        };
        Some(send(&self.event(call, payload, Message::Registered(name.handle), name.rgb)))
    }

    #[inline(always)]
    fn event<'a>(
        &self,
        call: impl FnOnce() -> Option<Call>,
        payload: Option<Payload>,
        message: Message<'a>,
        registered_rgb: u32,
    ) -> Event<'a> {
        let rgb = self.color.and_then(|color| match (color, message) {
            (Color::Rgb(rgb), _) => Some(rgb),
            (Color::Auto | Color::Inherit, _) => Some(color::of_call(call()?.index)),
            (Color::ByName, Message::Inline(text)) => Some(color::of_name(text.as_bytes())),
            (Color::ByName, Message::Registered(_)) => Some(registered_rgb),
        });
        Event { message, category: self.category, rgb, payload }
    }
}
