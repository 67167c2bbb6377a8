use nvtx_runtime::nvtx_range;

#[nvtx_range(err)]
#[track_caller]
fn read() -> Result<u8, String> {
    Ok(1)
}

fn main() {
    let _ = read;
}
