//! Writes the JavaScript bindings of a WebAssembly file: `drapery-bindgen INPUT.wasm FOLDER`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, folder] = &arguments[..] else { return Err("expected INPUT.wasm FOLDER".into()) };
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(input)
        .out_name("drapery")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate(folder)?)
}
