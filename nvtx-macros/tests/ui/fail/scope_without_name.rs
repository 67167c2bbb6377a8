use nvtx_runtime::nvtx_scope;

fn main() {
    nvtx_scope!(color = red);
}
