// Runs the sheet in Jolt's WebAssembly build, set up as in jolt/sheet.cpp.

// Only the multithreaded builds use SIMD. With no workers, this one runs on one thread.
import load from "jolt-physics/wasm-compat-multithread";
import { job, record } from "./job.js";

const Jolt = await load();

function makeWorld() {
  const settings = new Jolt.JoltSettings();
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
  const pairs = new Jolt.ObjectLayerPairFilterTable(1);
  const filter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 1, pairs, 1);
  settings.mBroadPhaseLayerInterface = layers;
  settings.mObjectLayerPairFilter = pairs;
  settings.mObjectVsBroadPhaseLayerFilter = filter;
  settings.mMaxWorkerThreads = 0;
  return new Jolt.JoltInterface(settings);
}

function makeSheet() {
  const shared = new Jolt.SoftBodySharedSettings();
  const vertex = new Jolt.SoftBodySharedSettingsVertex();
  job.masses.forEach((mass, index) => {
    const [x, y, z] = job.positions.slice(3 * index, 3 * index + 3);
    vertex.mPosition = new Jolt.Float3(x, y, z);
    vertex.mInvMass = job.pins.includes(index) ? 0 : 1 / mass;
    shared.mVertices.push_back(vertex);
  });
  for (let first = 0; first < job.triangles.length; first += 3) {
    const [a, b, c] = job.triangles.slice(first, first + 3);
    shared.AddFace(new Jolt.SoftBodySharedSettingsFace(a, b, c, 0));
  }

  const attributes = new Jolt.SoftBodySharedSettingsVertexAttributes();
  attributes.mBendCompliance = 1 / job.hingeStiffness;
  if (job.tethers) attributes.mLRAType = Jolt.SoftBodySharedSettings_ELRAType_EuclideanDistance;
  shared.CreateConstraints(attributes, 1, Jolt.SoftBodySharedSettings_EBendType_Dihedral, 0);
  shared.Optimize();

  const [origin, upright] = [new Jolt.RVec3(0, 0, 0), new Jolt.Quat(0, 0, 0, 1)];
  const sheet = new Jolt.SoftBodyCreationSettings(shared, origin, upright, 0);
  sheet.mNumIterations = job.effort;
  sheet.mLinearDamping = job.damping;
  sheet.mUpdatePosition = false;
  sheet.mAllowSleeping = false;
  return sheet;
}

const world = makeWorld();
const bodies = world.GetPhysicsSystem().GetBodyInterface();
const body = bodies.CreateSoftBody(makeSheet());
bodies.AddBody(body.GetID(), Jolt.EActivation_Activate);
const sheet = Jolt.castObject(body.GetMotionProperties(), Jolt.SoftBodyMotionProperties);

record(
  () => world.Step(1 / 60, 1),
  () =>
    job.masses.flatMap((_, index) => {
      const position = sheet.GetVertex(index).mPosition;
      return [position.GetX(), position.GetY(), position.GetZ()];
    }),
);
