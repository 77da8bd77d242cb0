// Simple shapes, as the arrays that any mesh is made from.

import type { MeshData, Shape, Vec3 } from "./types.js";

type Surface = (u: number, v: number) => [position: Vec3, normal: Vec3];

const SIDES = 32;

export function meshOf(shape: Shape): MeshData {
  const size = (count: number, given: number | readonly number[] = 1) => {
    const sides: number[] = typeof given === "number" ? Array(count).fill(given) : [...given];
    if (sides.length === count && sides.every((side) => side > 0)) return sides;
    throw new TypeError(`a ${shape.shape} needs lengths above zero: one, or ${count}`);
  };
  switch (shape.shape) {
    case "box":
      return join(1, 1, faces(size(3, shape.size)));
    case "plane": {
      const [width = 1, depth = 1] = size(2, shape.size);
      const cells = shape.resolution ?? 1;
      if (!Number.isInteger(cells) || cells < 1 || cells > 1024) {
        throw new TypeError("a plane's resolution is a whole number from 1 to 1024");
      }
      const count = (side: number) => Math.ceil((cells * side) / Math.max(width, depth));
      const level: Surface = (u, v) => [
        [(u - 0.5) * width, 0, (v - 0.5) * depth],
        [0, 1, 0],
      ];
      return join(count(width), count(depth), [level]);
    }
    case "sphere": {
      const [radius = 1] = size(1, shape.radius ?? 0.5);
      const round: Surface = (u, v) => {
        const normal = around(u, Math.sin(Math.PI * v), Math.cos(Math.PI * v));
        return [around(u, radius * Math.sin(Math.PI * v), radius * normal[1]), normal];
      };
      return join(SIDES, SIDES / 2, [round]);
    }
    case "cylinder": {
      const [radius = 1, height = 1] = size(2, [shape.radius ?? 0.5, shape.height ?? 1]);
      return join(SIDES, 1, [
        (u, v) => [around(u, v * radius, height / 2), [0, 1, 0]],
        (u, v) => [around(u, radius, (0.5 - v) * height), around(u, 1, 0)],
        (u, v) => [around(u, (1 - v) * radius, -height / 2), [0, -1, 0]],
      ]);
    }
    default:
      throw new TypeError("the shapes are box, plane, sphere and cylinder");
  }
}

function around(turns: number, radius: number, y: number): Vec3 {
  const angle = 2 * Math.PI * (turns % 1);
  return [radius * Math.sin(angle), y, radius * Math.cos(angle)];
}

function faces(size: number[]): Surface[] {
  return [0, 1, 2].flatMap((axis) =>
    [1, -1].map((side): Surface => {
      const place = (parts: number[]) =>
        [0, 1, 2].map((k) => parts[(k + 3 - axis) % 3] ?? 0) as unknown as Vec3;
      return (u, v) => [
        place([side / 2, side * (u - 0.5), 0.5 - v]).map(
          (it, k) => it * (size[k] ?? 1),
        ) as unknown as Vec3,
        place([side, 0, 0]),
      ];
    }),
  );
}

/** Each surface as a grid of cells. Diagonals alternate, so that cloth folds either way. */
function join(columns: number, rows: number, surfaces: Surface[]): MeshData {
  const [positions, normals, uvs, indices]: [number[], number[], number[], number[]] = [
    [],
    [],
    [],
    [],
  ];
  for (const surface of surfaces) {
    for (let row = 0; row <= rows; row++) {
      for (let column = 0; column <= columns; column++) {
        const [a, c] = [uvs.length / 2, uvs.length / 2 + columns + 1];
        const [position, normal] = surface(column / columns, row / rows);
        positions.push(...position);
        normals.push(...normal);
        uvs.push(column / columns, row / rows);
        if (row === rows || column === columns) continue;
        const isEven = (row + column) % 2 === 0;
        indices.push(a, c, isEven ? c + 1 : a + 1, c + 1, a + 1, isEven ? a : c);
      }
    }
  }
  return { positions, normals, uvs, indices };
}
