// Reducers that are none of the built-in reductions, and depend on the order of the elements.
sdy.mesh @mesh = <["x"=3]>

func.func private @first_nonzero(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %empty = stablehlo.compare EQ, %a, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %first = stablehlo.select %empty, %b, %a : tensor<i1>, tensor<i32>
  return %first : tensor<i32>
}

func.func @main() -> (
    tensor<2xi32>, tensor<2xi32>, tensor<i32>, tensor<i32>, tensor<6xi32>, tensor<6xi32>,
    tensor<3xi32>, tensor<3xi32>) {
  // Appends the right number's digits to the left's; each comes with ten to the power of its length.
  %digits = stablehlo.constant dense<[[[1, 2, 3], [7, 8, 9]], [[4, 5, 6], [1, 2, 3]]]> : tensor<2x2x3xi32>
  %tens = stablehlo.constant dense<10> : tensor<2x2x3xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %spelled:2 = stablehlo.reduce(%digits init: %zero), (%tens init: %one) across dimensions = [2, 0]
    : (tensor<2x2x3xi32>, tensor<2x2x3xi32>, tensor<i32>, tensor<i32>) -> (tensor<2xi32>, tensor<2xi32>)
    reducer(%a: tensor<i32>, %b: tensor<i32>) (%a_scale: tensor<i32>, %b_scale: tensor<i32>) {
      %shifted = stablehlo.multiply %a, %b_scale : tensor<i32>
      %joined = stablehlo.add %shifted, %b : tensor<i32>
      %scale = stablehlo.multiply %a_scale, %b_scale : tensor<i32>
      stablehlo.return %joined, %scale : tensor<i32>, tensor<i32>
    }
  %spelled_is = stablehlo.constant dense<[123456, 789123]> : tensor<2xi32>

  // The elements are promoted to the reducer's type.
  %bytes = stablehlo.constant dense<100> : tensor<3xi8>
  %no_byte = stablehlo.constant dense<0> : tensor<i8>
  %promoted = stablehlo.reduce(%bytes init: %no_byte) across dimensions = [0]
    : (tensor<3xi8>, tensor<i8>) -> tensor<i32>
    reducer(%a: tensor<i32>, %b: tensor<i32>) {
      %sum = stablehlo.add %b, %a : tensor<i32>
      stablehlo.return %sum : tensor<i32>
    }
  %promoted_is = stablehlo.constant dense<300> : tensor<i32>

  %rows = stablehlo.constant dense<[1, 2, 0, 3, 0, 0, 0, 5, 6]> : tensor<9xi32>
  %across:2 = sdy.manual_computation(%rows) in_shardings=[<@mesh, [{"x"}]>]
      out_shardings=[<@mesh, [{"x"}]>, <@mesh, [{"x"}]>] manual_axes={"x"} (%row: tensor<3xi32>) {
    %all = "stablehlo.all_reduce"(%row) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
        replica_groups = dense<[[2, 0, 1]]> : tensor<1x3xi64>, use_global_device_ids}> ({
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %first = func.call @first_nonzero(%a, %b) : (tensor<i32>, tensor<i32>) -> tensor<i32>
        stablehlo.return %first : tensor<i32>
    }) : (tensor<3xi32>) -> tensor<3xi32>
    %some = stablehlo.slice %all [0:2] : (tensor<3xi32>) -> tensor<2xi32>
    %mine = "stablehlo.reduce_scatter"(%row) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,
        replica_groups = dense<[[1, 0, 2]]> : tensor<1x3xi64>, scatter_dimension = 0 : i64,
        use_global_device_ids}> ({
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %first = func.call @first_nonzero(%a, %b) : (tensor<i32>, tensor<i32>) -> tensor<i32>
        stablehlo.return %first : tensor<i32>
    }) : (tensor<3xi32>) -> tensor<1xi32>
    sdy.return %some, %mine : tensor<2xi32>, tensor<1xi32>
  } : (tensor<9xi32>) -> (tensor<6xi32>, tensor<3xi32>)
  %all_is = stablehlo.constant dense<[1, 5, 1, 5, 1, 5]> : tensor<6xi32>
  %scattered_is = stablehlo.constant dense<[2, 3, 6]> : tensor<3xi32>
  return %spelled#0, %spelled_is, %promoted, %promoted_is, %across#0, %all_is, %across#1, %scattered_is
    : tensor<2xi32>, tensor<2xi32>, tensor<i32>, tensor<i32>, tensor<6xi32>, tensor<6xi32>,
      tensor<3xi32>, tensor<3xi32>
}
