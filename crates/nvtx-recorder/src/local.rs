//! What each thread keeps, and where.

use std::cell::{Cell, UnsafeCell};

use crate::chunk::RawChunk;
use crate::cpu::Meter;
use crate::sys::process::ThreadName;
use crate::writer::Writer;

/// With the standard library's, it must fit the 512 bytes that glibc has spare in each thread.
///
/// It begins as zeros, and has no destructor, so it still works in other thread-locals' destructors.
#[repr(C)]
pub(crate) struct Local {
    /// Whether this thread is in the recorder, and so has `writer` in use.
    pub(crate) inside: Cell<bool>,
    /// Whether the chunk is a parent's, because a signal handler forked while the thread was inside.
    pub(crate) is_forked: Cell<bool>,
    /// Whether this thread is in `fork`, and holds every lock.
    pub(crate) is_forking: Cell<bool>,
    /// The writer's chunk, where a signal handler may look.
    pub(crate) chunk: Cell<Option<RawChunk>>,
    /// The bytes of the chunks that it has had, by which the next one is sized.
    pub(crate) written: Cell<usize>,
    /// How many listeners had started when it took its chunk.
    pub(crate) listeners: Cell<u64>,
    /// The system's name for it, as last recorded.
    pub(crate) name: Cell<ThreadName>,
    pub(crate) meter: Cell<Meter>,
    pub(crate) writer: UnsafeCell<Writer>,
}

impl Local {
    /// This thread's. It is not `Sync`, so it cannot reach another.
    #[cfg(not(all(nvtx_injected, target_arch = "x86_64")))]
    #[inline(always)]
    pub(crate) fn get() -> &'static Self {
        // SAFETY: zeros are valid for each field.
        thread_local!(static LOCAL: Local = const { unsafe { std::mem::zeroed() } });
        // SAFETY: a thread-local without a destructor lives as long as its thread.
        unsafe { &*LOCAL.with(std::ptr::from_ref) }
    }

    /// In a library, `thread_local!` calls `malloc` at each thread's first use. With a TLS descriptor,
    /// which is the default on aarch64, the loader takes the room from what every thread has spare.
    #[cfg(all(nvtx_injected, target_arch = "x86_64"))]
    #[inline(always)]
    pub(crate) fn get() -> &'static Self {
        let local: *const Self;
        // SAFETY: this is the ABI's sequence, and the symbol is zeros of the right size.
        unsafe {
            std::arch::asm!(
                "lea rax, [rip + nvtx_recorder_local@tlsdesc]",
                "call qword ptr [rax + nvtx_recorder_local@tlscall]",
                "add rax, qword ptr fs:0",
                out("rax") local,
                // Where no room was spare, glibc before 2.40 does not keep these.
                out("xmm0") _, out("xmm1") _, out("xmm2") _, out("xmm3") _,
                out("xmm4") _, out("xmm5") _, out("xmm6") _, out("xmm7") _,
                out("xmm8") _, out("xmm9") _, out("xmm10") _, out("xmm11") _,
                out("xmm12") _, out("xmm13") _, out("xmm14") _, out("xmm15") _,
                options(pure, nomem),
            );
            &*local
        }
    }
}

#[cfg(all(nvtx_injected, target_arch = "x86_64"))]
std::arch::global_asm!(
    ".pushsection .tbss, \"awT\", @nobits",
    ".globl nvtx_recorder_local",
    ".hidden nvtx_recorder_local",
    ".type nvtx_recorder_local, @tls_object",
    ".balign 8",
    "nvtx_recorder_local: .zero {}",
    ".popsection",
    const size_of::<Local>(),
);
