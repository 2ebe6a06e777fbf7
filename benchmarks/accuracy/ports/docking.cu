#include "port.h"

typedef struct {
    float x, y, z;
    int type;
} Atom;

typedef struct {
    float radius, charge, hardness;
} AtomType;

__global__ void score_poses(int poses, int ligands, int proteins, const float *__restrict__ pose,
                            const Atom *__restrict__ ligand, const Atom *__restrict__ protein,
                            const AtomType *__restrict__ types, float *__restrict__ energy) {
    int p = thread_index();
    if (p >= poses)
        return;
    float s = sinf(6 * pose[p]), c = cosf(6 * pose[p]), total = 0;
    for (int l = 0; l < ligands; l++) {
        AtomType mine = types[ligand[l].type];
        float x = c * ligand[l].x - s * ligand[l].y + 20 * pose[poses + p];
        float y = s * ligand[l].x + c * ligand[l].y + 20 * pose[2 * poses + p];
        float z = ligand[l].z + 20 * pose[3 * poses + p];
        for (int a = 0; a < proteins; a++) {
            AtomType other = types[protein[a].type];
            float dx = x - protein[a].x, dy = y - protein[a].y, dz = z - protein[a].z;
            float gap = sqrtf(dx * dx + dy * dy + dz * dz) - mine.radius - other.radius;
            if (gap < 0)
                total -= gap * (mine.hardness + other.hardness);
            if (gap < 4)
                total += mine.charge * other.charge * (gap < 0 ? 1 : 1 - 0.25f * gap);
        }
    }
    energy[p] = total;
}

double run_port() {
    int poses = 4096, ligands = 26, proteins = 938;
    auto pose = allocate<float>(4 * poses);
    auto energy = allocate<float>(poses);
    auto ligand = allocate<Atom>(ligands);
    auto protein = allocate<Atom>(proteins);
    auto types = allocate<AtomType>(32);
    for (int i = 0; i < 4 * poses; i++)
        pose[i] = uniform();
    for (int i = 0; i < ligands + proteins; i++) {
        Atom *atom = i < ligands ? &ligand[i] : &protein[i - ligands];
        double size = i < ligands ? 6 : 24;
        atom->x = size * uniform();
        atom->y = size * uniform();
        atom->z = size * uniform();
        atom->type = 32 * uniform();
    }
    for (int i = 0; i < 32; i++) {
        types[i].radius = 1 + uniform();
        types[i].charge = uniform() - 0.5;
        types[i].hardness = uniform();
    }

    Mirror d_pose(pose, 4 * poses);
    Mirror d_energy(energy, poses);
    Mirror d_ligand(ligand, ligands);
    Mirror d_protein(protein, proteins);
    Mirror d_types(types, 32);
    copy_in(d_pose, d_ligand, d_protein, d_types);
    launch(score_poses, poses, poses, ligands, proteins, d_pose, d_ligand, d_protein, d_types,
           d_energy);
    copy_out(d_energy);

    return checksum(poses, [&](int i) { return energy[i]; });
}
