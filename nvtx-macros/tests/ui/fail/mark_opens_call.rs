use nvtx_runtime::nvtx_mark;

fn main() {
    nvtx_mark!("ready", color = auto);
}
