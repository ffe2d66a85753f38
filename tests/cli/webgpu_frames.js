// For Deno, whose WebGPU is wgpu. Frame n fills n columns of a target, and the last picture's sum is printed.
/* global GPUBufferUsage, GPUMapMode, GPUTextureUsage */
const SIZE = 64;
const FRAMES = 20;

async function main() {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const module = device.createShaderModule({code: `
        @vertex fn vertices(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
        }
        @fragment fn fragments(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return at / ${SIZE};
        }`});
    const format = "rgba8unorm";
    const pipeline = device.createRenderPipeline({
        layout: "auto",
        vertex: {module, entryPoint: "vertices"},
        fragment: {module, entryPoint: "fragments", targets: [{format}]},
    });
    const size = [SIZE, SIZE];
    const texture = device.createTexture({
        size, format, usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
    });
    const buffer = device.createBuffer({
        size: 4 * SIZE * SIZE, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
    });
    for (let frame = 1; frame <= FRAMES; frame++) {
        const commands = device.createCommandEncoder();
        const pass = commands.beginRenderPass({
            colorAttachments: [{view: texture.createView(), loadOp: "clear", storeOp: "store"}],
        });
        pass.setPipeline(pipeline);
        pass.setScissorRect(0, 0, frame, SIZE);
        pass.draw(3);
        pass.end();
        commands.copyTextureToBuffer({texture}, {buffer, bytesPerRow: 4 * SIZE}, size);
        device.queue.submit([commands.finish()]);
    }
    await buffer.mapAsync(GPUMapMode.READ);
    console.log(`sum=${new Uint8Array(buffer.getMappedRange()).reduce((sum, byte) => sum + byte, 0)}`);
}

main();
