// Runs the sheet in Jolt. The job's effort is the number of substeps.
// harness/sheet.py defines what is read and written.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <cstdio>
#include <ctime>
#include <iostream>

using namespace JPH;
using Shared = SoftBodySharedSettings;

template <typename T> static T read() {
  T value;
  std::cin >> value;
  return value;
}

static double seconds(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

// Reads all of the job that follows the number of frames.
static SoftBodyCreationSettings read_sheet() {
  uint effort, tethers, threads, sweeps, pins[2], vertices, triangles;
  float damping, hinge_stiffness;
  std::cin >> effort >> tethers >> threads >> sweeps >> pins[0] >> pins[1] >> vertices >>
      triangles >> damping >> hinge_stiffness;

  Ref<Shared> shared = new Shared;
  shared->mVertices.resize(vertices);
  for (auto &vertex : shared->mVertices)
    vertex.mPosition = Float3{read<float>(), read<float>(), read<float>()};
  for (auto &vertex : shared->mVertices)
    vertex.mInvMass = 1 / read<float>();
  for (uint pin : pins)
    shared->mVertices[pin].mInvMass = 0;
  while (triangles--)
    shared->AddFace(Shared::Face{read<uint>(), read<uint>(), read<uint>()});

  auto tether = tethers ? Shared::ELRAType::EuclideanDistance : Shared::ELRAType::None;
  Shared::VertexAttributes attributes(0, 0, 1 / hinge_stiffness, tether);
  // With no angle tolerance Jolt adds no second diagonals, which would slow it and strain more.
  shared->CreateConstraints(&attributes, 1, Shared::EBendType::Dihedral, 0);
  shared->Optimize();

  SoftBodyCreationSettings sheet(shared, RVec3::sZero(), Quat::sIdentity(), 0);
  sheet.mNumIterations = effort;
  sheet.mLinearDamping = damping;
  sheet.mUpdatePosition = false;
  sheet.mAllowSleeping = false;
  return sheet;
}

int main() {
  RegisterDefaultAllocator();
  Factory::sInstance = new Factory;
  RegisterTypes();

  BroadPhaseLayerInterfaceTable layers(1, 1);
  ObjectVsBroadPhaseLayerFilter any_layer;
  ObjectLayerPairFilter any_pair;
  PhysicsSystem world;
  world.Init(1, 0, 16, 16, layers, any_layer, any_pair);
  TempAllocatorImpl scratch(16 << 20);
  JobSystemSingleThreaded jobs(cMaxPhysicsJobs);

  uint frames = read<uint>();
  Body *body = world.GetBodyInterface().CreateSoftBody(read_sheet());
  world.GetBodyInterface().AddBody(body->GetID(), EActivation::Activate);
  auto *sheet = static_cast<SoftBodyMotionProperties *>(body->GetMotionProperties());

  while (frames--) {
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID), wall = seconds(CLOCK_MONOTONIC);
    world.Update(1.0f / 60, 1, &scratch, &jobs);
    float times[] = {float(seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu),
                     float(seconds(CLOCK_MONOTONIC) - wall)};
    std::fwrite(times, sizeof times, 1, stdout);
    for (auto &vertex : sheet->GetVertices()) {
      Float3 position;
      Vec3(body->GetCenterOfMassTransform() * vertex.mPosition).StoreFloat3(&position);
      std::fwrite(&position, sizeof position, 1, stdout);
    }
  }
}
