//! How the runtime finds a tool, and what it says when it cannot. Each test runs itself as the program.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nvtx_runtime::{nvtx_counter, nvtx_range};

const INSIDE: &str = "NVTX_TEST_PROGRAM";

/// A tool that knows no extension, and prints the ranges and marks that it gets.
const TOOL: &str = r#"
#include <stdint.h>
#include <stdio.h>
typedef struct { uint32_t head, category, color_type, color, payload_type, reserved; uint64_t payload;
                 int32_t message_type; const char *message; } Event;
typedef struct { size_t size; int (*table)(int, void ****, unsigned *); } Callbacks;
static int print(void *domain, const Event *event) {
    return fprintf(stderr, "%s %x %lu\n", event->message, event->color, event->payload);
}
int InitializeInjectionNvtx2(const Callbacks *(*exports)(uint32_t)) {
    void ***slots;
    exports(1)->table(5, &slots, NULL);
    *slots[1] = *slots[4] = print;
    return STATUS;
}
int cuNvtxGetInjectionInitializer(int kind, void **found) {
    *found = InitializeInjectionNvtx2;
    return kind != 1;
}"#;
const EVENTS: &str = "read ffff0000 4096\nqueued 0 3\n";

#[nvtx_range(name = "read", payload = size, color = red, fields(path, cached = false))]
fn read(path: &str, size: u64) {
    nvtx_counter!("queued", 3_u64);
}

/// Whether this process is the program, which has then run.
fn is_the_program() -> bool {
    std::env::var_os(INSIDE).inspect(|_| (0..2).for_each(|_| read("a", 4096))).is_some()
}

fn compile(library: &Path, status: u8) {
    let source = library.with_extension("c");
    fs::write(&source, TOOL).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", &format!("-DSTATUS={status}"), "-o"]).args([library, &source]);
    assert!(cc.status().unwrap().success());
}

fn messages(program: &mut Command) -> String {
    program.args(["--exact", std::thread::current().name().unwrap()]).env(INSIDE, "1");
    let output = program.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn messages_with(path: impl AsRef<Path>) -> String {
    messages(
        Command::new(std::env::current_exe().unwrap()).env("NVTX_INJECTION64_PATH", path.as_ref()),
    )
}

#[test]
fn a_tool_without_extensions_gets_the_name_colour_and_payload() {
    if is_the_program() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    compile(&folder.path().join("tool.so"), 1);
    assert_eq!(messages_with(folder.path().join("tool.so")), EVENTS.repeat(2));
}

#[test]
fn a_path_that_gives_no_tool_is_reported_once_with_the_cause() {
    if is_the_program() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (refusing, text) = (folder.path().join("refusing.so"), folder.path().join("refusing.c"));
    compile(&refusing, 0);
    for (path, cause) in [
        (Path::new("/no/such/tool.so"), "NVTX_INJECTION64_PATH names: /no/such/tool.so: "),
        (&text, "invalid ELF header"),
        (Path::new("libm.so.6"), "undefined symbol: InitializeInjectionNvtx2"),
        (&refusing, "refused to start"),
    ] {
        let said = messages_with(path);
        assert!(
            said.starts_with("nvtx-runtime: annotations are off: ") && said.contains(cause),
            "{said}"
        );
        assert_eq!(said.lines().count(), 1, "{said}");
    }
    assert_eq!([messages_with(""), messages_with("./.")], [""; 2]);
}

#[test]
fn the_cuda_driver_is_asked_only_where_a_tool_has_left_its_marker() {
    if is_the_program() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    fs::set_permissions(home, fs::Permissions::from_mode(0o755)).unwrap();
    compile(&home.join("libcuda.so.1"), 1);
    // Another process copies it, since a fork of this one could keep the copy open for writing.
    assert!(
        Command::new("cp")
            .arg(std::env::current_exe().unwrap())
            .arg(home.join("program"))
            .status()
            .unwrap()
            .success()
    );
    let run = || {
        let mut program = Command::new(home.join("program"));
        // Root's marker would be outside this folder.
        if home.metadata().unwrap().uid() == 0 {
            program.uid(65534);
        }
        messages(
            program.current_dir(home).env("LD_LIBRARY_PATH", home).env("XDG_RUNTIME_DIR", home),
        )
    };
    assert_eq!(run(), "");
    fs::create_dir_all(home.join("nvidia/nvtx")).unwrap();
    fs::write(home.join("nvidia/nvtx/nvtx-cuda.yaml"), "").unwrap();
    assert_eq!(run(), EVENTS.repeat(2));
}
