//! macOS must be told that Python supplies its own symbols when it loads the module.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
