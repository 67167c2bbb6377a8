//! Runs the clients that its arguments name, for a tool that is injected.

fn main() {
    std::env::args().skip(1).for_each(|client| c_client::use_extensions(&client));
}
