use nvtx_runtime::nvtx_scope;

async fn read() {
    nvtx_scope!("read");
    async {}.await;
}

fn spawn(_: impl Send) {}

fn main() {
    spawn(read());
}
