fn main() {
    nvtx_runtime::nvtx_scope!("step {}", 1);
}
