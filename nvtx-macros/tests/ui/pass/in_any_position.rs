use nvtx_runtime::{nvtx_mark, nvtx_scope, nvtx_task};

fn main() {
    match 1 {
        0 => nvtx_mark!("zero"),
        _ => {
            nvtx_scope!("other");
        }
    }
    let mark = || nvtx_mark! { "mark" };
    nvtx_task![mark]();
}
