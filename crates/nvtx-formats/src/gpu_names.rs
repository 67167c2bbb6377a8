//! What the tracks of GPUs are called in exports.

use nvtx_model::GpuStream;

pub(crate) fn device(stream: GpuStream<'_>) -> String {
    let model = stream.device_name().map_or(String::new(), |name| format!(" ({name})"));
    format!("GPU {}{model}", stream.device())
}

pub(crate) fn stream(stream: GpuStream<'_>) -> String {
    format!("stream {} of process {}", stream.id(), stream.process().pid())
}
