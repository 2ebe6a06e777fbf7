// The energy of each pose of a ligand: steric and electrostatic terms for every pair of atoms.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float x, y, z;
    int type;
} Atom;

typedef struct {
    float radius, charge, hardness;
} AtomType;

static void score_poses(int poses, int ligands, int proteins, const float *restrict pose,
                        const Atom *restrict ligand, const Atom *restrict protein,
                        const AtomType *restrict types, float *restrict energy) {
#pragma omp parallel for
    for (int p = 0; p < poses; p++) { // kernel: score_poses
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
}

static double uniform(void) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return state / 4294967296.0;
}

int main(int argc, char **argv) {
    int poses = argc > 1 ? atoi(argv[1]) : 4096, ligands = 26, proteins = 938;
    float *pose = malloc(sizeof *pose * 4 * poses);
    float *energy = malloc(sizeof *energy * poses);
    Atom *ligand = malloc(sizeof *ligand * ligands);
    Atom *protein = malloc(sizeof *protein * proteins);
    AtomType *types = malloc(sizeof *types * 32);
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

    score_poses(poses, ligands, proteins, pose, ligand, protein, types, energy);

    double checksum = 0;
    for (int i = 0; i < poses; i++) {
        double element = energy[i];
        checksum += (i % 7 + 1) * element * element;
    }
    printf("checksum %.12e\n", checksum);
    free(pose);
    free(energy);
    free(ligand);
    free(protein);
    free(types);
    return 0;
}
