fn main() {
    let embree = concat!(env!("CARGO_MANIFEST_DIR"), "/target/embree/lib");
    println!("cargo::rustc-link-search={embree}");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{embree}");
}
