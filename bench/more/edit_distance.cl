#define LENGTH 128

// One group to a pair of strings. Work-item i owns row i of the table, which fills one diagonal at a time.
__kernel void edit_distance(__global const uchar *firsts, __global const uchar *seconds, __global int *out) {
    __local int latest[2][LENGTH + 1];
    __local uchar second[LENGTH];
    int row = get_local_id(0), pair = get_group_id(0);
    uchar letter = firsts[pair * LENGTH + row];
    second[row] = seconds[pair * LENGTH + row];

    int left = row + 1, corner = row;
    for (int diagonal = 0; diagonal < 2 * LENGTH - 1; diagonal++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int column = diagonal - row;
        if (column >= 0 && column < LENGTH) {
            int above = row == 0 ? column + 1 : latest[diagonal % 2][row];
            left = min(min(left, above) + 1, corner + (letter != second[column]));
            corner = above;
            latest[1 - diagonal % 2][row + 1] = left;
        }
    }
    if (row == LENGTH - 1)
        out[pair] = left;
}
