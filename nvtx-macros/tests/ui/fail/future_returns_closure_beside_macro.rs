use nvtx_runtime::nvtx_range;

macro_rules! log {
    () => {};
}

#[nvtx_range]
async fn trimmer() -> impl Fn(&str) -> &str {
    log!();
    |text| text.trim()
}

fn main() {
    let _ = trimmer;
}
