// Standard input, clocks and standard output. harness/sheet.py defines the formats.

import { readFileSync } from "node:fs";

export const text = readFileSync(0, "ascii");

const numbers = text.split(" ").map(Number);
const [frames, effort, tethers, , , pinA, pinB, vertices, triangles, damping, hingeStiffness] =
  numbers.splice(0, 11);

export const job = {
  effort,
  tethers: tethers === 1,
  pins: [pinA, pinB],
  damping,
  hingeStiffness,
  positions: numbers.splice(0, 3 * vertices),
  masses: numbers.splice(0, vertices),
  triangles: numbers.splice(0, 3 * triangles),
};

/**
 * Times `step` for each of the job's frames, and writes the times and positions.
 * @param {() => void} step
 * @param {() => ArrayLike<number>} positions
 */
export function record(step, positions) {
  const stride = 2 + 3 * vertices;
  const records = new Float32Array(frames * stride);
  for (let frame = 0; frame < frames; frame += 1) {
    const [cpu, wall] = [process.cpuUsage(), performance.now()];
    step();
    const { user, system } = process.cpuUsage(cpu);
    records.set([(user + system) / 1e6, (performance.now() - wall) / 1e3], frame * stride);
    records.set(positions(), frame * stride + 2);
  }
  process.stdout.write(new Uint8Array(records.buffer));
}
