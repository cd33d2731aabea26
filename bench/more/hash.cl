#define QUARTER(a, b, c, d)                          \
    s[a] += s[b], s[d] = rotate(s[d] ^ s[a], 16u),   \
    s[c] += s[d], s[b] = rotate(s[b] ^ s[c], 12u),   \
    s[a] += s[b], s[d] = rotate(s[d] ^ s[a], 8u),    \
    s[c] += s[d], s[b] = rotate(s[b] ^ s[c], 7u)

// Mixes each block of 16 words with the 20 rounds of Bernstein's ChaCha, and folds it into one word.
__kernel void hash(__global const uint *blocks, __global uint *out, int n) {
    size_t i = get_global_id(0);
    if (i >= n)
        return;

    uint s[16];
    for (int word = 0; word < 16; word++)
        s[word] = blocks[16 * i + word];
    for (int round = 0; round < 10; round++) {
        for (int k = 0; k < 4; k++)
            QUARTER(k, 4 + k, 8 + k, 12 + k);
        for (int k = 0; k < 4; k++)
            QUARTER(k, 4 + (k + 1) % 4, 8 + (k + 2) % 4, 12 + (k + 3) % 4);
    }
    uint folded = 0;
    for (int word = 0; word < 16; word++)
        folded ^= s[word];
    out[i] = folded;
}
