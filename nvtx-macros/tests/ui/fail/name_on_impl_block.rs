use nvtx_runtime::nvtx_range;

struct File;

#[nvtx_range(name = "file")]
impl File {
    fn read(&self) {}

    fn write(&self) {}
}

fn main() {
    File.read();
    File.write();
}
