// { dg-options O2 "-O2 -DNDEBUG -isystem /usr/include/eigen3 -Pwarn=none" }
// { dg-loops * "all(loop.file.endswith('eigen.cc') for loop in loops)" }
#include <Eigen/Core>

// Eigen has a loop over packets, and one for the rest.
// { dg-loops * "[(round(sum(a.stride_bytes for a in l.accesses) / l.flops_per_iteration), l.bound)
//   for l in loops if l.function == 'axpy' and l.ecm and l.ecm.links[2].load_bytes][:1] == [(12, 'memory')]" }
void axpy(Eigen::VectorXd &y, const Eigen::VectorXd &x, double s) {
  y += s * x;
}

void by_hand(Eigen::MatrixXd &a) {
  for (Eigen::Index j = 0; j < a.cols(); j++)
    // { dg-loop * "set(size) == {'a.rows', 'a.cols'} and strides == [('a', 8), ('a', 8)]" }
    for (Eigen::Index i = 0; i < a.rows(); i++)
      a(i, j) += 1;
}
