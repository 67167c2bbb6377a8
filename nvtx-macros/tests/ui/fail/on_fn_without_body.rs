use nvtx_runtime::nvtx_range;

pub trait Store {
    #[nvtx_range]
    fn read(&self);
}

fn main() {}
