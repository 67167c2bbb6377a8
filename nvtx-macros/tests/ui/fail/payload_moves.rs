use nvtx_runtime::nvtx_range;

#[nvtx_range(payload = parts.into_iter().count())]
fn read(parts: Vec<u8>) {}

fn main() {
    read(Vec::new());
}
