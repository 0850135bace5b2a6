module @jit_reductions attributes {mhlo.num_partitions = 3 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["x"=3]> {stablehlo.mesh = {axes = [{name = "x", size = 3 : i64}]}}
  func.func public @main(%arg0: tensor<6x37x17xf32>) -> (tensor<6xf32> {jax.result_info = "result[0]"}, tensor<6x340xf32> {jax.result_info = "result[1]"}, tensor<111xf32> {jax.result_info = "result[2]"}, tensor<111x17xf16> {jax.result_info = "result[3]"}, tensor<6x17xf32> {jax.result_info = "result[4]"}, tensor<6x17xf32> {jax.result_info = "result[5]"}, tensor<6x17xi32> {jax.result_info = "result[6]"}, tensor<6x37xi1> {jax.result_info = "result[7]"}, tensor<6x17xi32> {jax.result_info = "result[8]"}, tensor<111x17xi1> {jax.result_info = "result[9]"}) {
    %0:10 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"x"}, {}, {}]>] out_shardings=[<@mesh, [{"x"}]>, <@mesh, [{"x"}, {}]>, <@mesh, [{"x"}]>, <@mesh, [{"x"}, {}]>, <@mesh, [{"x"}, {}]>, <@mesh, [{"x"}, {}]>, <@mesh, [{"x"}, {}]>, <@mesh, [{"x"}, {}]>, <@mesh, [{"x"}, {}]>, <@mesh, [{"x"}, {}]>] manual_axes={"x"} (%arg1: tensor<2x37x17xf32>) {
      %1 = stablehlo.reshape %arg1 : (tensor<2x37x17xf32>) -> tensor<1x2x1x37x1x17xf32>
      %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2, 3, 4, 5] : (tensor<1x2x1x37x1x17xf32>) -> tensor<1x2x1x37x20x17xf32>
      %3 = stablehlo.reshape %2 : (tensor<1x2x1x37x20x17xf32>) -> tensor<2x37x340xf32>
      %cst = stablehlo.constant dense<1.000000e+03> : tensor<f32>
      %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x37x17xf32>
      %5 = stablehlo.multiply %arg1, %4 : tensor<2x37x17xf32>
      %6 = stablehlo.convert %5 : (tensor<2x37x17xf32>) -> tensor<2x37x17xi32>
      %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %7 = stablehlo.reduce(%3 init: %cst_0) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x37x340xf32>, tensor<f32>) -> tensor<2xf32>
      %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %8 = stablehlo.reduce(%3 init: %cst_1) applies stablehlo.maximum across dimensions = [1] : (tensor<2x37x340xf32>, tensor<f32>) -> tensor<2x340xf32>
      %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %9 = stablehlo.reduce(%arg1 init: %cst_2) applies stablehlo.add across dimensions = [0, 2] : (tensor<2x37x17xf32>, tensor<f32>) -> tensor<37xf32>
      %10 = stablehlo.convert %arg1 : (tensor<2x37x17xf32>) -> tensor<2x37x17xf16>
      %cst_3 = stablehlo.constant dense<0x7C00> : tensor<f16>
      %11 = stablehlo.reduce(%10 init: %cst_3) applies stablehlo.minimum across dimensions = [0] : (tensor<2x37x17xf16>, tensor<f16>) -> tensor<37x17xf16>
      %12 = stablehlo.slice %arg1 [0:2, 0:3, 0:17] : (tensor<2x37x17xf32>) -> tensor<2x3x17xf32>
      %cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %13 = stablehlo.reduce(%12 init: %cst_4) applies stablehlo.multiply across dimensions = [1] : (tensor<2x3x17xf32>, tensor<f32>) -> tensor<2x17xf32>
      %14 = stablehlo.slice %arg1 [0:2, 0:0, 0:17] : (tensor<2x37x17xf32>) -> tensor<2x0x17xf32>
      %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %15 = stablehlo.reduce(%14 init: %cst_5) applies stablehlo.add across dimensions = [1] : (tensor<2x0x17xf32>, tensor<f32>) -> tensor<2x17xf32>
      %16 = stablehlo.slice %arg1 [0:2, 0:1, 0:17] : (tensor<2x37x17xf32>) -> tensor<2x1x17xf32>
      %17 = stablehlo.reshape %16 : (tensor<2x1x17xf32>) -> tensor<2x17xf32>
      %18 = stablehlo.add %15, %17 : tensor<2x17xf32>
      %c = stablehlo.constant dense<5> : tensor<i32>
      %19 = stablehlo.reduce(%6 init: %c) applies stablehlo.xor across dimensions = [1] : (tensor<2x37x17xi32>, tensor<i32>) -> tensor<2x17xi32>
      %cst_6 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
      %20 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<2x37x17xf32>
      %21 = stablehlo.compare GT, %arg1, %20, FLOAT : (tensor<2x37x17xf32>, tensor<2x37x17xf32>) -> tensor<2x37x17xi1>
      %c_7 = stablehlo.constant dense<false> : tensor<i1>
      %22 = stablehlo.reduce(%21 init: %c_7) applies stablehlo.or across dimensions = [2] : (tensor<2x37x17xi1>, tensor<i1>) -> tensor<2x37xi1>
      %23 = func.call @argmax(%arg1) : (tensor<2x37x17xf32>) -> tensor<2x17xi32>
      %cst_8 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %24 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<2x37x17xf32>
      %25 = stablehlo.compare GT, %arg1, %24, FLOAT : (tensor<2x37x17xf32>, tensor<2x37x17xf32>) -> tensor<2x37x17xi1>
      %c_9 = stablehlo.constant dense<true> : tensor<i1>
      %26 = stablehlo.reduce(%25 init: %c_9) applies stablehlo.and across dimensions = [0] : (tensor<2x37x17xi1>, tensor<i1>) -> tensor<37x17xi1>
      %27 = "stablehlo.all_reduce"(%26) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1, 2]]> : tensor<1x3xi64>, use_global_device_ids}> ({
      ^bb0(%arg2: tensor<i1>, %arg3: tensor<i1>):
        %33 = stablehlo.maximum %arg2, %arg3 : tensor<i1>
        stablehlo.return %33 : tensor<i1>
      }) : (tensor<37x17xi1>) -> tensor<37x17xi1>
      %28 = stablehlo.slice %arg1 [0:1, 0:37, 0:17] : (tensor<2x37x17xf32>) -> tensor<1x37x17xf32>
      %29 = stablehlo.reshape %28 : (tensor<1x37x17xf32>) -> tensor<37x17xf32>
      %cst_10 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %30 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<37x17xf32>
      %31 = stablehlo.compare GT, %29, %30, FLOAT : (tensor<37x17xf32>, tensor<37x17xf32>) -> tensor<37x17xi1>
      %32 = stablehlo.or %27, %31 : tensor<37x17xi1>
      sdy.return %7, %8, %9, %11, %13, %18, %19, %22, %23, %32 : tensor<2xf32>, tensor<2x340xf32>, tensor<37xf32>, tensor<37x17xf16>, tensor<2x17xf32>, tensor<2x17xf32>, tensor<2x17xi32>, tensor<2x37xi1>, tensor<2x17xi32>, tensor<37x17xi1>
    } : (tensor<6x37x17xf32>) -> (tensor<6xf32>, tensor<6x340xf32>, tensor<111xf32>, tensor<111x17xf16>, tensor<6x17xf32>, tensor<6x17xf32>, tensor<6x17xi32>, tensor<6x37xi1>, tensor<6x17xi32>, tensor<111x17xi1>)
    return %0#0, %0#1, %0#2, %0#3, %0#4, %0#5, %0#6, %0#7, %0#8, %0#9 : tensor<6xf32>, tensor<6x340xf32>, tensor<111xf32>, tensor<111x17xf16>, tensor<6x17xf32>, tensor<6x17xf32>, tensor<6x17xi32>, tensor<6x37xi1>, tensor<6x17xi32>, tensor<111x17xi1>
  }
  func.func private @argmax(%arg0: tensor<2x37x17xf32>) -> tensor<2x17xi32> {
    %0 = stablehlo.iota dim = 1 : tensor<2x37x17xi32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1:2 = stablehlo.reduce(%arg0 init: %cst), (%0 init: %c) across dimensions = [1] : (tensor<2x37x17xf32>, tensor<2x37x17xi32>, tensor<f32>, tensor<i32>) -> (tensor<2x17xf32>, tensor<2x17xi32>)
     reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i32>, %arg4: tensor<i32>)  {
      %2 = stablehlo.compare GT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %3 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %4 = stablehlo.or %2, %3 : tensor<i1>
      %5 = stablehlo.compare EQ, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %6 = stablehlo.compare LT, %arg2, %arg4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %7 = stablehlo.and %5, %6 : tensor<i1>
      %8 = stablehlo.or %4, %7 : tensor<i1>
      %9 = stablehlo.select %4, %arg1, %arg3 : tensor<i1>, tensor<f32>
      %10 = stablehlo.select %8, %arg2, %arg4 : tensor<i1>, tensor<i32>
      stablehlo.return %9, %10 : tensor<f32>, tensor<i32>
    }
    return %1#1 : tensor<2x17xi32>
  }
}
