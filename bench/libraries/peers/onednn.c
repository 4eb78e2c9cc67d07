/* oneDNN's primitives on the caller's dense tensors. Each function prepares a step, and
 * reorders the weights into the layout that oneDNN prefers. */
#include <oneapi/dnnl/dnnl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                             \
  do {                                          \
    if ((call) != dnnl_success) {               \
      fprintf(stderr, "failed: %s\n", #call);   \
      exit(1);                                  \
    }                                           \
  } while (0)
#define DIMS(...) ((dnnl_dims_t){__VA_ARGS__})

typedef dnnl_dim_t dim;
typedef const_dnnl_memory_desc_t layout;

typedef struct {
  dnnl_primitive_desc_t description;
  dnnl_primitive_t primitive;
  int count;
  dnnl_exec_arg_t arguments[4];
} step;

static dnnl_engine_t engine;
static dnnl_stream_t stream;

__attribute__((constructor)) static void start(void) {
  CHECK(dnnl_engine_create(&engine, dnnl_cpu, 0));
  CHECK(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
}

void run(const step *own) {
  CHECK(dnnl_primitive_execute(own->primitive, stream, own->count, own->arguments));
  CHECK(dnnl_stream_wait(stream));
}

const char *implementation(const step *own) {
  const char *name;
  CHECK(dnnl_primitive_desc_query(own->description, dnnl_query_impl_info_str, 0, &name));
  return name;
}

static layout typed(dnnl_data_type_t type, int rank, const dim *extents, dnnl_format_tag_t tag) {
  dnnl_memory_desc_t made;
  CHECK(dnnl_memory_desc_create_with_tag(&made, rank, extents, type, tag));
  return made;
}

static layout tagged(int rank, const dim *extents, dnnl_format_tag_t tag) {
  return typed(dnnl_f32, rank, extents, tag);
}

static layout strided(int rank, const dim *extents, const dim *strides) {
  dnnl_memory_desc_t made;
  CHECK(dnnl_memory_desc_create_with_strides(&made, rank, extents, dnnl_f32, strides));
  return made;
}

static step *step_for(dnnl_primitive_desc_t description) {
  step *own = calloc(1, sizeof(step));
  own->description = description;
  CHECK(dnnl_primitive_create(&own->primitive, description));
  return own;
}

static void bind(step *own, int role, layout shape, void *data) {
  own->arguments[own->count].arg = role;
  CHECK(dnnl_memory_create(&own->arguments[own->count++].memory, shape, engine, data));
}

static step *between(dnnl_primitive_desc_t description, layout from, void *x, layout to, void *y) {
  step *own = step_for(description);
  bind(own, DNNL_ARG_SRC, from, x);
  bind(own, DNNL_ARG_DST, to, y);
  return own;
}

static step *reorder(layout from, void *x, layout to, void *y) {
  dnnl_primitive_desc_t made;
  CHECK(dnnl_reorder_primitive_desc_create(&made, from, engine, to, engine, NULL));
  return between(made, from, x, to, y);
}

static void bind_weights(step *own, layout given, void *w) {
  layout best = dnnl_primitive_desc_query_md(own->description, dnnl_query_weights_md, 0);
  void *packed = aligned_alloc(64, (dnnl_memory_desc_get_size(best) + 63) / 64 * 64);
  run(reorder(given, w, best, packed));
  bind(own, DNNL_ARG_WEIGHTS, best, packed);
}

static dnnl_primitive_attr_t followed_by(dnnl_alg_kind_t function, float alpha) {
  dnnl_post_ops_t operations;
  dnnl_primitive_attr_t attributes;
  CHECK(dnnl_post_ops_create(&operations));
  CHECK(dnnl_post_ops_append_eltwise(operations, function, alpha, 0));
  CHECK(dnnl_primitive_attr_create(&attributes));
  CHECK(dnnl_primitive_attr_set_post_ops(attributes, operations));
  return attributes;
}

step *transposition(dim rank, const dim *extents, const dim *from, const dim *to, void *x, void *y) {
  return reorder(strided(rank, extents, from), x, strided(rank, extents, to), y);
}

static layout image(dim n, dim h, dim w, dim c, dim stride) {
  return tagged(4, DIMS(n, c, (h - 1) / stride + 1, (w - 1) / stride + 1), dnnl_nhwc);
}

/* With bias and ReLU. It is depthwise where `k` is 0. */
step *convolution(dim n, dim h, dim w, dim c, dim k, dim size, dim stride, void *x, void *weights,
                  void *bias, void *y) {
  const int rank = k ? 4 : 5;
  const dim *extents = k ? DIMS(k, c, size, size) : DIMS(c, 1, 1, size, size);
  const dim *pad = DIMS(size / 2, size / 2);
  layout from = image(n, h, w, c, 1), to = image(n, h, w, k ? k : c, stride);
  layout row = tagged(1, DIMS(k ? k : c), dnnl_a);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_convolution_forward_primitive_desc_create(
      &made, engine, dnnl_forward_inference, dnnl_convolution_direct, from,
      tagged(rank, extents, dnnl_format_tag_any), row, to, DIMS(stride, stride), NULL, pad, pad,
      followed_by(dnnl_eltwise_relu, 0)));
  step *own = between(made, from, x, to, y);
  bind(own, DNNL_ARG_BIAS, row, bias);
  bind_weights(own, tagged(rank, extents, k ? dnnl_hwio : dnnl_hwigo), weights);
  return own;
}

step *byte_convolution(dim n, dim h, dim w, dim c, dim k, dim size, void *x, void *weights, void *y) {
  const dim *extents = DIMS(k, c, size, size), *pad = DIMS(size / 2, size / 2);
  layout from = typed(dnnl_u8, 4, DIMS(n, c, h, w), dnnl_nhwc);
  layout to = typed(dnnl_s32, 4, DIMS(n, k, h, w), dnnl_nhwc);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_convolution_forward_primitive_desc_create(
      &made, engine, dnnl_forward_inference, dnnl_convolution_direct, from,
      typed(dnnl_s8, 4, extents, dnnl_format_tag_any), NULL, to, DIMS(1, 1), NULL, pad, pad, NULL));
  step *own = between(made, from, x, to, y);
  bind_weights(own, typed(dnnl_s8, 4, extents, dnnl_hwio), weights);
  return own;
}

step *byte_product(dim m, dim n, dim k, dim is_transposed, void *a, void *b, void *c) {
  layout left = typed(dnnl_u8, 2, DIMS(m, k), dnnl_ab), to = typed(dnnl_s32, 2, DIMS(m, n), dnnl_ab);
  layout right = typed(dnnl_s8, 2, DIMS(k, n), is_transposed ? dnnl_ba : dnnl_ab);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_matmul_primitive_desc_create(&made, engine, left, right, NULL, to, NULL));
  step *own = between(made, left, a, to, c);
  bind(own, DNNL_ARG_WEIGHTS, right, b);
  return own;
}

step *max_pooling(dim n, dim h, dim w, dim c, dim has_planes, void *x, void *y) {
  const dnnl_format_tag_t order = has_planes ? dnnl_nchw : dnnl_nhwc;
  layout from = tagged(4, DIMS(n, c, h, w), order);
  layout to = tagged(4, DIMS(n, c, (h - 1) / 2 + 1, (w - 1) / 2 + 1), order);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_pooling_forward_primitive_desc_create(&made, engine, dnnl_forward_inference,
                                                   dnnl_pooling_max, from, to, DIMS(2, 2), DIMS(3, 3),
                                                   DIMS(0, 0), DIMS(1, 1), DIMS(1, 1), NULL));
  return between(made, from, x, to, y);
}

step *dense(dim m, dim n, dim k, dim has_gelu, void *x, void *weights, void *bias, void *y) {
  layout from = tagged(2, DIMS(m, k), dnnl_ab), to = tagged(2, DIMS(m, n), dnnl_ab);
  layout row = tagged(2, DIMS(1, n), dnnl_ab);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_matmul_primitive_desc_create(&made, engine, from,
                                          tagged(2, DIMS(k, n), dnnl_format_tag_any), row, to,
                                          has_gelu ? followed_by(dnnl_eltwise_gelu_tanh, 0) : NULL));
  step *own = between(made, from, x, to, y);
  bind(own, DNNL_ARG_BIAS, row, bias);
  bind_weights(own, tagged(2, DIMS(k, n), dnnl_ab), weights);
  return own;
}

/* Products of matrices that change with every call, and so cannot be reordered ahead. */
step *products(dim count, dim m, dim n, dim k, dim is_transposed, float factor, void *a, void *b,
               void *c) {
  layout left = tagged(3, DIMS(count, m, k), dnnl_abc), to = tagged(3, DIMS(count, m, n), dnnl_abc);
  layout right = tagged(3, DIMS(count, k, n), is_transposed ? dnnl_acb : dnnl_abc);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_matmul_primitive_desc_create(
      &made, engine, left, right, NULL, to,
      factor != 1 ? followed_by(dnnl_eltwise_linear, factor) : NULL));
  step *own = between(made, left, a, to, c);
  bind(own, DNNL_ARG_WEIGHTS, right, b);
  return own;
}

/* What follows a product by BLAS, in place. */
step *biased(dim m, dim n, dim has_gelu, void *bias, void *y) {
  layout rows = tagged(2, DIMS(m, n), dnnl_ab), row = tagged(2, DIMS(1, n), dnnl_ab);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_binary_primitive_desc_create(&made, engine, dnnl_binary_add, rows, row, rows,
                                          has_gelu ? followed_by(dnnl_eltwise_gelu_tanh, 0) : NULL));
  step *own = between(made, rows, y, rows, y);
  bind(own, DNNL_ARG_SRC_1, row, bias);
  return own;
}

step *softmax(dim m, dim n, void *x, void *y) {
  layout rows = tagged(2, DIMS(m, n), dnnl_ab);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_softmax_forward_primitive_desc_create(&made, engine, dnnl_forward_inference,
                                                   dnnl_softmax_accurate, rows, rows, 1, NULL));
  return between(made, rows, x, rows, y);
}

step *layer_norm(dim m, dim n, void *x, void *gain, void *bias, void *y) {
  layout rows = tagged(2, DIMS(m, n), dnnl_ab), row = tagged(1, DIMS(n), dnnl_a);
  dnnl_primitive_desc_t made;
  CHECK(dnnl_layer_normalization_forward_primitive_desc_create(
      &made, engine, dnnl_forward_inference, rows, rows, NULL, 1e-5f,
      dnnl_use_scale | dnnl_use_shift, NULL));
  step *own = between(made, rows, x, rows, y);
  bind(own, DNNL_ARG_SCALE, row, gain);
  bind(own, DNNL_ARG_SHIFT, row, bias);
  return own;
}
