use nvtx_runtime::nvtx_range;

#[nvtx_range]
pub trait Store {
    fn read(&self) {}
}

fn main() {}
