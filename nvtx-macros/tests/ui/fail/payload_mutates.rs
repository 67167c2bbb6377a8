use nvtx_runtime::nvtx_range;

#[nvtx_range(payload = parts.remove(0))]
fn read(parts: &mut Vec<u8>) {}

fn main() {
    read(&mut vec![1]);
}
