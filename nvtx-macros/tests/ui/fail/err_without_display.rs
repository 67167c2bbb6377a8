use nvtx_runtime::nvtx_range;

#[nvtx_range(err)]
async fn read() -> Result<u8, ()> {
    Ok(1)
}

fn main() {
    let _ = read;
}
