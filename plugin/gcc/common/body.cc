#include "gcc/common/body.h"

namespace {

/* Deeper loops are left out, to bound the recursion; they are far past what is analysed. */
const unsigned max_loop_depth = 200;

struct vertex {
  pm_step step;
  PM_ARRAY(edge) edges; /* that stay in the loop */
  uint32_t next_edge;
  uint32_t position;
  vertex *link; /* during the search, the one that led here; then the next in order */
};

class orderer {
public:
  orderer(pm_arena *arena, pm_body *body) : arena(arena), body(body) {}
  void run();

private:
  basic_block entry_of(basic_block block) const;
  vertex *find(basic_block block) const;
  vertex *add(basic_block block);
  void add_edge(vertex *from, edge e);
  void spread(const vertex *from, uint32_t *furthest);

  pm_arena *arena;
  pm_body *body;
  pm_keyed<vertex *> vertices = {}; /* by block */
};

/* Returns BLOCK if it is the loop's own, else the header of the inner loop that holds it. */
basic_block orderer::entry_of(basic_block block) const {
  class loop *holder = block->loop_father;
  if (holder == body->loop)
    return block;
  while (loop_outer(holder) != body->loop)
    holder = loop_outer(holder);
  return holder->header;
}

vertex *orderer::find(basic_block block) const {
  return vertices.get(pm_key(entry_of(block)));
}

void orderer::add_edge(vertex *from, edge e) {
  if (flow_bb_inside_loop_p(body->loop, e->dest))
    *PM_PUSH(arena, from->edges) = e;
  else if (pm_ordinary_edge_p(e))
    *PM_PUSH(arena, body->exits) = e;
}

vertex *orderer::add(basic_block block) {
  vertex *v = PM_NEW(arena, vertex, 1);
  v->step.block = entry_of(block);
  vertices.at(arena, pm_key(v->step.block)) = v;
  if (block->loop_father == body->loop || loop_depth(body->loop) >= max_loop_depth) {
    for (edge e : v->step.block->succs)
      add_edge(v, e);
    return v;
  }
  v->step.inner = pm_order_body(arena, v->step.block->loop_father);
  body->loops += v->step.inner->loops;
  body->height = MAX(body->height, v->step.inner->height + 1);
  PM_EACH(e, v->step.inner->exits)
    add_edge(v, *e);
  return v;
}

double probability(const_edge e) {
  if (!pm_ordinary_edge_p(e))
    return 0;
  /* The small addition shares the weight evenly where every way is thought impossible. */
  return e->probability.initialized_p() ? e->probability.to_reg_br_prob_base() + 1e-6 : 1;
}

/* Passes the weight of FROM on, and raises *FURTHEST to the last position that it jumps to. */
void orderer::spread(const vertex *from, uint32_t *furthest) {
  const pm_step &step = body->steps.at[from->position];
  double total = 0;
  PM_EACH(e, from->edges)
    total += probability(*e);
  PM_EACH(e, from->edges) {
    const vertex *to = find((*e)->dest);
    if ((*e)->dest == body->loop->header) {
      *furthest = body->steps.count;
    } else if (to->position <= from->position) {
      body->irreducible = true;
    } else {
      pm_step &next = body->steps.at[to->position];
      next.weight += total > 0 ? step.weight * probability(*e) / total : 0;
      next.reached_by |= step.reached_by | (from->position < 64 ? 1ULL << from->position : 0);
      *furthest = MAX(*furthest, to->position);
    }
  }
}

void orderer::run() {
  vertex *first = nullptr; /* the reverse of the order in which the search leaves them */
  for (vertex *top = add(body->loop->header); top;) {
    if (top->next_edge == top->edges.count) {
      vertex *caller = top->link;
      top->link = first;
      first = top;
      top = caller;
      continue;
    }
    /* Taking the last edge first puts the first edge's blocks first. */
    basic_block next = top->edges.at[top->edges.count - ++top->next_edge]->dest;
    if (!find(next)) {
      vertex *found = add(next);
      found->link = top;
      top = found;
    }
  }
  for (vertex *v = first; v; v = v->link) {
    v->position = body->steps.count;
    *PM_PUSH(arena, body->steps) = v->step;
  }
  uint32_t furthest = 0;
  for (vertex *v = first; v; v = v->link) {
    pm_step &step = body->steps.at[v->position];
    step.always = furthest <= v->position;
    step.weight = step.always ? 1 : pm_min(1, round(step.weight * 1e4) / 1e4);
    spread(v, &furthest);
  }
}

} // namespace

pm_body *pm_order_body(pm_arena *arena, class loop *loop) {
  pm_body *body = PM_NEW(arena, pm_body, 1);
  body->loop = loop;
  body->loops = body->height = 1;
  orderer(arena, body).run();
  return body;
}
