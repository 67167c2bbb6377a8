//! Turns steps back into NVTX calls.

use std::collections::HashMap;

use nvtx_model::{Attributes, EventKind, ThreadId, Value, reserved};
use nvtx_protocol::abi::{self, EventAttributes, Functions, Handle, ResourceAttributes};
use nvtx_protocol::link::{self, Link};
use nvtx_runtime::__private::{self as runtime, Text};

use crate::fields::{fold_into, with_payloads};
use crate::script::{Action, Field, Step};

/// A domain's handle, a name, and its place in the source.
type Site<'a> = (Handle, &'a str, Option<(&'a str, u32)>);

/// Maps what was recorded to the handles and ids of the attached tool.
pub(crate) struct Emitter<'a> {
    tool: &'static Functions,
    domains: HashMap<&'a str, Handle>,
    strings: HashMap<Site<'a>, Handle>,
    /// For each range that a thread has pushed in a domain, whether it had any payload.
    pushed: HashMap<ThreadId, HashMap<Handle, Vec<bool>>>,
    /// By process and recorded id: the thread that started it, its domain and its id.
    ranges: HashMap<(u32, u64), (u32, Handle, u64)>,
    resources: HashMap<(u32, u64), Handle>,
    /// A new number for each recorded copy of the runtime keeps its calls apart from live ones.
    copies: HashMap<(u32, u32), u32>,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(tool: &'static Functions) -> Self {
        let (domains, strings, pushed, ranges, resources, copies) = Default::default();
        Self { tool, domains, strings, pushed, ranges, resources, copies }
    }

    pub(crate) fn name_this_thread(&self, name: &str) {
        if let Some(id) = runtime::os_thread_id() {
            // SAFETY: the name is a C string that outlives the call.
            unsafe { (self.tool.name_thread)(id, Text::new(name).as_ptr()) };
        }
    }

    pub(crate) fn emit(&mut self, Step { thread, action, .. }: Step<'a>) {
        match action {
            Action::Call(kind, fields) => self.call(thread, kind, fields),
            Action::CloseAll => self.close_all(thread),
            Action::Wait => {}
        }
    }

    fn call(&mut self, thread: ThreadId, kind: EventKind<&'a str>, fields: Vec<Field<'a>>) {
        let (tool, pid) = (self.tool, thread.pid);
        // SAFETY: every handle and id is the tool's own or 0, and every text outlives its call.
        unsafe {
            match kind {
                EventKind::Push(attributes) => {
                    let (domain, has_payload) =
                        self.send(pid, attributes, fields, |domain, event| {
                            (tool.push)(domain, event);
                            (domain, event.payload_type != 0)
                        });
                    self.pushed
                        .entry(thread)
                        .or_default()
                        .entry(domain)
                        .or_default()
                        .push(has_payload);
                }
                EventKind::Pop { domain: name } => {
                    let domain = self.domain(name);
                    let stack = self.pushed.get_mut(&thread).and_then(|all| all.get_mut(&domain));
                    // Nsight keeps a pop's payload only if the push had none.
                    if stack.and_then(Vec::pop) == Some(false) {
                        with_payloads(name, &fields, |data| runtime::pop_with(domain, data));
                    } else {
                        self.announce_closing(pid, fields);
                        (tool.pop)(domain);
                    }
                }
                EventKind::Mark(attributes) => {
                    self.send(pid, attributes, fields, |domain, event| (tool.mark)(domain, event));
                }
                EventKind::Start { id, attributes } => {
                    let start =
                        |domain, event: &_| (thread.tid, domain, (tool.start)(domain, event));
                    let range = self.send(pid, attributes, fields, start);
                    self.ranges.insert((pid, id), range);
                }
                EventKind::End { id } => {
                    let (_, domain, id) = self.ranges.remove(&(pid, id)).unwrap_or_default();
                    self.announce_closing(pid, fields);
                    (tool.end)(domain, id);
                }
                EventKind::Sample { domain, name, unit, value } => {
                    runtime::sample(domain, name, unit, value)
                }
                EventKind::NameCategory { domain, category, name } => {
                    (tool.name_category)(self.domain(domain), category, Text::new(name).as_ptr());
                }
                EventKind::CreateDomain { domain } => {
                    self.domain(domain);
                }
                EventKind::CreateResource { id, domain, name, identifier_type, identifier } => {
                    let name = Text::new(name);
                    let resource = ResourceAttributes {
                        version: abi::VERSION,
                        size: size_of::<ResourceAttributes>() as u16,
                        identifier_type,
                        identifier,
                        message_type: abi::MESSAGE_ASCII,
                        message: name.as_ptr().expose_provenance(),
                    };
                    let handle = (tool.create_resource)(self.domain(domain), &resource);
                    self.resources.insert((pid, id), handle);
                }
                EventKind::DestroyResource { id } => {
                    if let Some(handle) = self.resources.remove(&(pid, id)) {
                        (tool.destroy_resource)(handle);
                    }
                }
                _ => {}
            }
        }
    }

    fn close_all(&mut self, thread: ThreadId) {
        for (domain, stack) in self.pushed.remove(&thread).unwrap_or_default() {
            // SAFETY: the handle is the tool's.
            stack.iter().for_each(|_| _ = unsafe { (self.tool.pop)(domain) });
        }
        let started =
            self.ranges.extract_if(|&(pid, _), &mut (tid, ..)| ThreadId { pid, tid } == thread);
        // SAFETY: the handle and the id are the tool's.
        started.for_each(|(_, (_, domain, id))| unsafe { (self.tool.end)(domain, id) });
    }

    fn announce_closing(&mut self, pid: u32, fields: Vec<Field<'a>>) {
        if !fields.is_empty() {
            let (mark, attributes) =
                (self.tool.mark, Attributes::new(link::DOMAIN, Link::Closing.name()));
            // SAFETY: the handle is the tool's, and the attributes outlive the call.
            self.send(pid, attributes, fields, |domain, event| unsafe { mark(domain, event) });
        }
    }

    fn domain(&mut self, name: &'a str) -> Handle {
        *self.domains.entry(name).or_insert_with(|| runtime::domain_handle(name).unwrap_or(0))
    }

    fn copy(&mut self, pid: u32, recorded: u32) -> u32 {
        *self.copies.entry((pid, recorded)).or_insert_with(runtime::new_copy_number)
    }

    /// 0 for a name that is passed inline.
    fn registered(&mut self, domain: Handle, attributes: &Attributes<&'a str>) -> Handle {
        let &Attributes { name, location, .. } = attributes;
        if !attributes.registered && location.is_none() {
            return 0;
        }
        // SAFETY: the handle is the tool's, and the name outlives the call.
        *self.strings.entry((domain, name, location)).or_insert_with(|| unsafe {
            match location {
                Some((file, line)) => runtime::register_site(domain, name, file, line),
                None => (self.tool.register_string)(domain, Text::new(name).as_ptr()),
            }
        })
    }

    fn send<T>(
        &mut self,
        pid: u32,
        mut attributes: Attributes<&'a str>,
        mut fields: Vec<Field<'a>>,
        call: impl FnOnce(Handle, &EventAttributes) -> T,
    ) -> T {
        if attributes.domain == link::DOMAIN {
            attributes.category = self.copy(pid, attributes.category);
        } else {
            fold_into(&mut attributes, &mut fields);
        }
        for (_, value) in fields.iter_mut().filter(|(name, _)| *name == reserved::KEY) {
            // Its high half is the number of a copy.
            let key = value.as_u64().unwrap_or(0);
            *value =
                (u64::from(self.copy(pid, (key >> 32) as u32)) << 32 | key & 0xFFFF_FFFF).into();
        }
        // Fields take the place of the numeric payload, which then goes among them.
        if let Some(number) = attributes.payload.filter(|_| !fields.is_empty()) {
            fields.insert(0, (reserved::PAYLOAD, Value::Number(number)));
        }

        let (domain, name) = (self.domain(attributes.domain), Text::new(attributes.name));
        let (message_type, message) = match self.registered(domain, &attributes) {
            0 => (abi::MESSAGE_ASCII, name.as_ptr().expose_provenance()),
            handle => (abi::MESSAGE_REGISTERED, handle),
        };
        let Attributes { category, color, payload, .. } = attributes;
        let argb = color.map(|color| color.argb());
        let event = EventAttributes::new(message_type, message, category, argb, payload);
        with_payloads(attributes.domain, &fields, |data| call(domain, &event.with_payloads(data)))
    }
}
