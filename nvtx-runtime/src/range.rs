//! Emits ranges and marks, for the macros and the plain API alike.

use std::fmt::Display;

use nvtx_protocol::Payload;
use nvtx_protocol::abi::{self, EventAttributes};
use nvtx_protocol::shortcuts::RawPayload;
use nvtx_protocol::{link, shortcuts};

use crate::backend;
use crate::call::Call;
use crate::cold::Exclusive;
use crate::cold_box::ColdDrop;
use crate::color::{self, Color};
use crate::fields::{Fallible, Key, Shape, Subject, Values};
use crate::filter::Level;
use crate::links::Links;
use crate::registry::{Event, LiveDomain, Message, Started};
use crate::shortcut::{self, Shortcut};
use crate::stack::{Hold, InCall, Pushed, Ticket};

/// What varies between the ranges of one annotation.
#[derive(Debug, Default)]
pub struct Details<'a> {
    pub(crate) payload: Option<Payload>,
    pub(crate) values: Option<&'a mut Values>,
    /// Fields that `values` has no room for.
    pub(crate) more: &'a mut [Values],
    pub(crate) key: Option<Key>,
}

impl Details<'_> {
    /// A payload at most.
    #[inline]
    pub fn plain(payload: Option<Payload>) -> Self {
        Self { payload, ..Self::default() }
    }

    pub(crate) fn from_raw(RawPayload(payload_type, bits): RawPayload) -> Self {
        Self::plain(Payload::from_raw(payload_type, bits))
    }

    /// Lets late values find the range, through what this leaves in `key`.
    #[inline]
    pub fn keyed(self, key: &mut Option<Key>) -> Self {
        *key = Key::next();
        Self { key: *key, ..self }
    }
}

/// What all the ranges of one annotation have in common.
#[derive(Clone, Copy, Debug)]
pub struct Style<'a> {
    pub(crate) domain: &'static LiveDomain,
    pub(crate) name: Message<'a>,
    /// The colour that `by_name` gives a registered name.
    pub(crate) name_rgb: u32,
    pub(crate) shape: Option<&'static Shape>,
    /// Whether a payload stays a plain number, with the fields on a mark after the range. Fields take
    /// its place in the event, and Nsight leaves them out of an export unless it is asked.
    pub(crate) keeps_payload: bool,
    /// For the ranges of a call or a task that have nothing but a payload.
    pub(crate) shortcut: Option<Shortcut>,
    color: Option<Color>,
    category: u32,
    shown: bool,
}

/// A pushed range that is the thread's current call.
#[derive(Debug)]
pub struct OpenCall {
    range: Option<Pushed>,
    _current: InCall,
}

impl Style<'_> {
    /// One that has no name yet.
    pub(crate) fn new(
        domain: &'static LiveDomain,
        level: Level,
        category: Option<&str>,
        color: Option<Color>,
    ) -> Option<Self> {
        let shown = domain.shows(level);
        let category = category.filter(|_| shown).map_or(Some(0), |name| domain.category(name))?;
        Some(Self { color, category, shown, ..Self::shown(domain) })
    }

    /// One that the filter has let through, and that has nothing else yet.
    pub(crate) fn shown(domain: &'static LiveDomain) -> Self {
        let (name, shape, color) = (Message::Registered(0), None, None);
        Self {
            domain,
            name,
            name_rgb: 0,
            shape,
            keeps_payload: false,
            shortcut: None,
            color,
            category: 0,
            shown: true,
        }
    }

    /// The style itself, as a job gives its own.
    #[inline]
    pub fn style(&self) -> &Self {
        self
    }

    /// Whether the filter lets it through. If not, its values are not evaluated.
    #[inline]
    pub fn is_shown(&self) -> bool {
        self.shown
    }

    pub(crate) fn opens_call(&self) -> bool {
        self.color == Some(Color::Auto)
    }

    /// Gives `then` what `fill` sets. The bound refuses an expression that moves or changes a
    /// variable, since the program would then do something else under a profiler.
    #[inline]
    pub fn gather<T>(
        &self,
        fill: impl Fn(&mut Values),
        then: impl FnOnce(Details<'_>) -> Option<T>,
    ) -> Option<T> {
        let mut values = Values::new(self.shape?);
        fill(&mut values);
        then(Details { payload: values.payload, values: Some(&mut values), ..Details::default() })
    }

    /// Emits a mark.
    pub fn mark(&self, details: Details<'_>) -> Option<()> {
        self.emit(Call::current, details, |event| self.domain.mark(event))
    }

    /// Opens a pushed range.
    #[inline]
    pub fn push(&self, details: Details<'_>, hold: Hold) -> Option<Pushed> {
        match (&details.values, hold) {
            (None, Hold::Tight) => self.plain_push(shortcut::raw(details.payload)),
            _ => self.push_in(Call::current(), details, hold).map(Pushed::new),
        }
    }

    fn plain_push(&self, payload: RawPayload) -> Option<Pushed> {
        self.shown.then_some(())?;
        let push = || {
            let mut attributes = self.event(Call::current, None, None).encode();
            (attributes.payload_type, attributes.payload) = (payload.0.into(), payload.1);
            // SAFETY: they are an encoded event with a number, whose name is the style's.
            unsafe { self.domain.push(&attributes) };
        };
        let listed = || self.push_in(Call::current(), Details::from_raw(payload), Hold::Tight);
        Ticket::push_by(self.domain, push).or_else(listed).map(Pushed::new)
    }

    /// Opens a call.
    #[inline]
    pub fn call(&self, details: Details<'_>, hold: Hold) -> Option<ColdDrop<OpenCall>> {
        match (&details.values, hold) {
            (None, Hold::Tight) => self.plain_call(shortcut::raw(details.payload)),
            _ => self.any_call(Call::next(self.domain), details, hold),
        }
    }

    fn plain_call(&self, payload: RawPayload) -> Option<ColdDrop<OpenCall>> {
        let (domain, call) = (self.domain, Call::next(self.domain));
        let push = |by: Shortcut| Ticket::push_by(domain, || by.call(domain, call.index, payload));
        let Some(range) = self.shortcut.and_then(push).map(Pushed::new) else {
            return self.any_call(call, Details::from_raw(payload), Hold::Tight);
        };
        Some(ColdDrop::new(OpenCall {
            range: Some(range),
            _current: InCall::new(call, Hold::Tight),
        }))
    }

    #[inline(never)]
    fn any_call(&self, call: Call, details: Details<'_>, hold: Hold) -> Option<ColdDrop<OpenCall>> {
        let links = Links::get()?;
        let range = self.push_in(Some(call), details, hold).map(Pushed::new);
        call.announce(links, Call::current(), self.shown);
        Some(ColdDrop::new(OpenCall { range, _current: InCall::new(call, hold) }))
    }

    /// What a range with its own name and no payload sends, if that is the same every time.
    pub(crate) fn constant_attributes(&self) -> Option<EventAttributes> {
        let varies = matches!(self.color, Some(Color::Auto | Color::Inherit));
        self.emit(|| None, Details::default(), |event| event.encode()).filter(|_| !varies)
    }

    /// Tells the recorder of this style, if that is the tool and the name is registered.
    pub(crate) fn register_shortcut(&mut self, only: &Exclusive, links: &Links) {
        let Message::Registered(name @ 1..) = self.name else { return };
        let color = self.color.map_or(0, |color| match color {
            Color::Auto | Color::Inherit => shortcuts::Style::COLOR_OF_CALL,
            Color::ByName => abi::OPAQUE | self.name_rgb,
            Color::Rgb(rgb) => abi::OPAQUE | rgb,
        });
        let (category, copy) = (self.category, links.copy);
        let style = shortcuts::Style { domain: self.domain.handle, name, category, color, copy };
        self.shortcut = Shortcut::register(only, self.domain, style);
    }

    #[inline(never)]
    pub(crate) fn push_in(
        &self,
        call: Option<Call>,
        details: Details<'_>,
        hold: Hold,
    ) -> Option<Ticket> {
        self.emit(|| call, details, |event| Ticket::push(self.domain, event, hold))
    }

    pub(crate) fn start_in(&self, call: Option<Call>, details: Details<'_>) -> Option<Started> {
        self.emit(|| call, details, |event| self.domain.start(event))
    }

    #[inline(always)]
    fn emit<T>(
        &self,
        call: impl FnOnce() -> Option<Call>,
        Details { payload, mut values, more, key }: Details<'_>,
        send: impl FnOnce(&Event<'_>) -> T,
    ) -> Option<T> {
        if !self.shown {
            return None;
        }
        let (follow, mut room) = (self.keeps_payload && payload.is_some(), Values::ROOM);
        let fields = match values.as_deref_mut().filter(|_| !follow) {
            Some(values) => values.encode(self.domain, payload, key.map(Key::as_link), &mut room),
            None => &[],
        };
        let sent = send(&Event { fields, ..self.event(call, payload, values.as_deref()) });
        if let Some(values) = values.filter(|_| follow) {
            Subject::Opened(key).give(values);
        }
        more.iter_mut().for_each(|values| Subject::Opened(None).give(values));
        Some(sent)
    }

    #[inline(always)]
    fn event<'a>(
        &'a self,
        call: impl FnOnce() -> Option<Call>,
        payload: Option<Payload>,
        values: Option<&'a Values>,
    ) -> Event<'a> {
        let message = values.and_then(Values::name).map_or(self.name, Message::Inline);
        let rgb = self.color.and_then(|color| match (color, message) {
            (Color::Rgb(rgb), _) => Some(rgb),
            (Color::Auto | Color::Inherit, _) => Some(link::color_of_call(call()?.index)),
            (Color::ByName, Message::Inline(text)) => {
                Some(color::of_name(text.as_str().as_bytes()))
            }
            (Color::ByName, Message::Registered(_)) => Some(self.name_rgb),
        });
        Event { message, category: self.category, rgb, payload, fields: &[] }
    }
}

/// The guard of an annotated function.
pub trait Guard {
    /// Says that the range, which must close next, ends in `error`.
    fn fail(&self, error: &dyn Display);
}

impl Guard for Pushed {
    fn fail(&self, error: &dyn Display) {
        Self::fail(self, error);
    }
}

impl Guard for ColdDrop<OpenCall> {
    fn fail(&self, error: &dyn Display) {
        if let Some(range) = &self.range {
            range.fail(error);
        }
    }
}

/// Does what `err` asks for with a function's result.
#[inline]
pub fn check_result(guard: &Option<impl Guard>, result: &impl Fallible) {
    if let Some(guard) = guard
        && let Some(error) = result.error()
    {
        guard.fail(error);
    }
}

/// Runs a function's body. The bound lets it return what it borrows from its parameters.
#[inline(always)]
pub fn run_once<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// Runs `work` if a tool may be attached, as [`out_of_line`] does.
#[inline(always)]
pub fn if_attached<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    if backend::may_be_attached() { out_of_line(work) } else { None }
}

/// Runs `work` where its values take none of the user's registers, and no room in their frame.
#[cold]
#[inline(never)]
pub fn out_of_line<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    work()
}
