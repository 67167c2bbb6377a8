use nvtx_runtime::nvtx_counter;

fn main() {
    nvtx_counter!("queued", "many");
}
