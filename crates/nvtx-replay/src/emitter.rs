//! Turns events back into NVTX calls.

use std::collections::HashMap;

use nvtx_protocol::abi::{self, EventAttributes, Functions, Handle, ResourceAttributes};
use nvtx_protocol::link;
use nvtx_runtime::__private::{self as runtime, Text};
use nvtx_trace::{Attributes, Event, EventKind};

/// Maps what was recorded to the handles and ids of the attached tool.
pub(crate) struct Emitter<'a> {
    tool: &'static Functions,
    domains: HashMap<&'a str, Handle>,
    strings: HashMap<(Handle, &'a str), Handle>,
    /// By process and recorded id.
    ranges: HashMap<(u32, u64), (Handle, u64)>,
    resources: HashMap<(u32, u64), Handle>,
    /// A new number for each recorded copy of the runtime keeps its calls apart from live ones.
    copies: HashMap<(u32, u32), u32>,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(tool: &'static Functions) -> Self {
        Self {
            tool,
            domains: HashMap::new(),
            strings: HashMap::new(),
            ranges: HashMap::new(),
            resources: HashMap::new(),
            copies: HashMap::new(),
        }
    }

    pub(crate) fn name_this_thread(&self, name: &str) {
        if let Some(id) = runtime::os_thread_id() {
            // SAFETY: the name is a C string that outlives the call.
            unsafe { (self.tool.name_thread)(id, Text::new(name).as_ptr()) };
        }
    }

    pub(crate) fn emit(&mut self, event: Event<&'a str>) {
        let (tool, pid) = (self.tool, event.thread.pid);
        // SAFETY: every handle and id is the tool's own or 0, and every text outlives its call.
        unsafe {
            match event.kind {
                EventKind::Push(attributes) => {
                    self.with_encoded(pid, attributes, |domain, event| (tool.push)(domain, event));
                }
                EventKind::Pop { domain } => {
                    (tool.pop)(self.domain(domain));
                }
                EventKind::Mark(attributes) => {
                    self.with_encoded(pid, attributes, |domain, event| (tool.mark)(domain, event));
                }
                EventKind::Start { id, attributes } => {
                    let start = |domain, event: &_| (domain, (tool.start)(domain, event));
                    let range = self.with_encoded(pid, attributes, start);
                    self.ranges.insert((pid, id), range);
                }
                EventKind::End { id } => {
                    let (domain, id) = self.ranges.remove(&(pid, id)).unwrap_or_default();
                    (tool.end)(domain, id);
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

    fn domain(&mut self, name: &'a str) -> Handle {
        *self.domains.entry(name).or_insert_with(|| runtime::domain_handle(name).unwrap_or(0))
    }

    fn with_encoded<T>(
        &mut self,
        pid: u32,
        attributes: Attributes<&'a str>,
        send: impl FnOnce(Handle, &EventAttributes) -> T,
    ) -> T {
        let (domain, name) = (self.domain(attributes.domain), Text::new(attributes.name));
        // SAFETY: the handle is the tool's, and the name outlives the call.
        let register = || unsafe { (self.tool.register_string)(domain, name.as_ptr()) };
        let registered = attributes
            .registered
            .then(|| *self.strings.entry((domain, attributes.name)).or_insert_with(register));
        let (message_type, message) = match registered {
            Some(handle @ 1..) => (abi::MESSAGE_REGISTERED, handle),
            _ => (abi::MESSAGE_ASCII, name.as_ptr().expose_provenance()),
        };
        let category = match attributes.domain {
            link::DOMAIN => *self
                .copies
                .entry((pid, attributes.category))
                .or_insert_with(runtime::new_copy_number),
            _ => attributes.category,
        };
        let argb = attributes.color.map(|color| color.argb());
        send(
            domain,
            &EventAttributes::new(message_type, message, category, argb, attributes.payload),
        )
    }
}
