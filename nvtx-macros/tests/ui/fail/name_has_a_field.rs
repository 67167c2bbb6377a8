#[nvtx_runtime::nvtx_range(name = "part {pair.0}")]
fn read(pair: (u8, u8)) -> u8 {
    pair.1
}

fn main() {
    read((1, 2));
}
