use nvtx_runtime::nvtx_range;

#[nvtx_range(fields(next = items.pop()))]
fn read(items: &mut Vec<u8>) {}

fn main() {
    let _ = read;
}
