"builtin.module"() <{sym_name = "jit_products"}> ({
  "sdy.mesh"() <{mesh = #sdy.mesh<["x"=2, "y"=3]>, sym_name = "mesh"}> {stablehlo.mesh = {axes = [{name = "x", size = 2 : i64}, {name = "y", size = 3 : i64}]}} : () -> ()
  "func.func"() <{arg_attrs = [{}, {}], function_type = (tensor<4x3x15xf32>, tensor<4x15x7xf32>) -> (tensor<12x3x7xf32>, tensor<12x7x3xf32>, tensor<18x7xf32>, tensor<30x3x7xf32>, tensor<30x7xf32>, tensor<12x3x7xf32>, tensor<12x3x7xbf16>, tensor<12x3x7xf32>, tensor<12x3x7xf64>, tensor<12x7x3xi32>), res_attrs = [{jax.result_info = "result[0]"}, {jax.result_info = "result[1]"}, {jax.result_info = "result[2]"}, {jax.result_info = "result[3]"}, {jax.result_info = "result[4]"}, {jax.result_info = "result[5]"}, {jax.result_info = "result[6]"}, {jax.result_info = "result[7]"}, {jax.result_info = "result[8]"}, {jax.result_info = "result[9]"}], sym_name = "main", sym_visibility = "public"}> ({
  ^bb0(%arg0: tensor<4x3x15xf32>, %arg1: tensor<4x15x7xf32>):
    %0:10 = "sdy.manual_computation"(%arg0, %arg1) <{in_shardings = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}, {"y"}]>, <@mesh, [{"x"}, {"y"}, {}]>]>, manual_axes = #sdy<manual_axes{"x", "y"}>, out_shardings = #sdy.sharding_per_value<[<@mesh, [{"y", "x"}, {}, {}]>, <@mesh, [{"y", "x"}, {}, {}]>, <@mesh, [{"y", "x"}, {}]>, <@mesh, [{"y", "x"}, {}, {}]>, <@mesh, [{"y", "x"}, {}]>, <@mesh, [{"y", "x"}, {}, {}]>, <@mesh, [{"y", "x"}, {}, {}]>, <@mesh, [{"y", "x"}, {}, {}]>, <@mesh, [{"y", "x"}, {}, {}]>, <@mesh, [{"y", "x"}, {}, {}]>]>}> ({
    ^bb0(%arg2: tensor<2x3x5xf32>, %arg3: tensor<2x5x7xf32>):
      %1 = "stablehlo.convert"(%arg2) : (tensor<2x3x5xf32>) -> tensor<2x3x5xbf16>
      %2 = "stablehlo.convert"(%arg3) : (tensor<2x5x7xf32>) -> tensor<2x5x7xbf16>
      %3 = "stablehlo.constant"() <{value = dense<9.000000e+00> : tensor<f32>}> : () -> tensor<f32>
      %4 = "stablehlo.broadcast_in_dim"(%3) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<2x3x5xf32>
      %5 = "stablehlo.multiply"(%arg2, %4) : (tensor<2x3x5xf32>, tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
      %6 = "stablehlo.convert"(%5) : (tensor<2x3x5xf32>) -> tensor<2x3x5xi8>
      %7 = "stablehlo.constant"() <{value = dense<9.000000e+00> : tensor<f32>}> : () -> tensor<f32>
      %8 = "stablehlo.broadcast_in_dim"(%7) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<2x5x7xf32>
      %9 = "stablehlo.multiply"(%arg3, %8) : (tensor<2x5x7xf32>, tensor<2x5x7xf32>) -> tensor<2x5x7xf32>
      %10 = "stablehlo.convert"(%9) : (tensor<2x5x7xf32>) -> tensor<2x5x7xi8>
      %11 = "stablehlo.dot_general"(%arg2, %arg3) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x5xf32>, tensor<2x5x7xf32>) -> tensor<2x3x7xf32>
      %12 = "stablehlo.dot_general"(%arg3, %arg2) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [2]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x5x7xf32>, tensor<2x3x5xf32>) -> tensor<2x7x3xf32>
      %13 = "stablehlo.dot_general"(%arg2, %arg3) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [2, 0], rhs_contracting_dimensions = [1, 0]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x5xf32>, tensor<2x5x7xf32>) -> tensor<3x7xf32>
      %14 = "stablehlo.dot_general"(%arg2, %arg3) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [2], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x5xf32>, tensor<2x5x7xf32>) -> tensor<5x3x7xf32>
      %15 = "stablehlo.slice"(%arg2) <{limit_indices = array<i64: 1, 1, 5>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<2x3x5xf32>) -> tensor<1x1x5xf32>
      %16 = "stablehlo.reshape"(%15) : (tensor<1x1x5xf32>) -> tensor<5xf32>
      %17 = "stablehlo.slice"(%arg3) <{limit_indices = array<i64: 2, 1, 7>, start_indices = array<i64: 1, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<2x5x7xf32>) -> tensor<1x1x7xf32>
      %18 = "stablehlo.reshape"(%17) : (tensor<1x1x7xf32>) -> tensor<7xf32>
      %19 = "stablehlo.dot_general"(%16, %18) <{dot_dimension_numbers = #stablehlo.dot<>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<5xf32>, tensor<7xf32>) -> tensor<5x7xf32>
      %20 = "stablehlo.slice"(%arg2) <{limit_indices = array<i64: 2, 3, 0>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<2x3x5xf32>) -> tensor<2x3x0xf32>
      %21 = "stablehlo.slice"(%arg3) <{limit_indices = array<i64: 2, 0, 7>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<2x5x7xf32>) -> tensor<2x0x7xf32>
      %22 = "stablehlo.dot_general"(%20, %21) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x0xf32>, tensor<2x0x7xf32>) -> tensor<2x3x7xf32>
      %23 = "stablehlo.slice"(%arg2) <{limit_indices = array<i64: 2, 3, 1>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<2x3x5xf32>) -> tensor<2x3x1xf32>
      %24 = "stablehlo.broadcast_in_dim"(%23) <{broadcast_dimensions = array<i64: 0, 1, 2>}> : (tensor<2x3x1xf32>) -> tensor<2x3x7xf32>
      %25 = "stablehlo.add"(%22, %24) : (tensor<2x3x7xf32>, tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
      %26 = "stablehlo.dot_general"(%1, %2) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x5xbf16>, tensor<2x5x7xbf16>) -> tensor<2x3x7xbf16>
      %27 = "stablehlo.dot_general"(%1, %2) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x5xbf16>, tensor<2x5x7xbf16>) -> tensor<2x3x7xf32>
      %28 = "stablehlo.convert"(%arg2) : (tensor<2x3x5xf32>) -> tensor<2x3x5xf64>
      %29 = "stablehlo.convert"(%arg3) : (tensor<2x5x7xf32>) -> tensor<2x5x7xf64>
      %30 = "stablehlo.dot_general"(%28, %29) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [1]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x3x5xf64>, tensor<2x5x7xf64>) -> tensor<2x3x7xf64>
      %31 = "stablehlo.dot_general"(%10, %6) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [2]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]}> : (tensor<2x5x7xi8>, tensor<2x3x5xi8>) -> tensor<2x7x3xi32>
      "sdy.return"(%11, %12, %13, %14, %19, %25, %26, %27, %30, %31) : (tensor<2x3x7xf32>, tensor<2x7x3xf32>, tensor<3x7xf32>, tensor<5x3x7xf32>, tensor<5x7xf32>, tensor<2x3x7xf32>, tensor<2x3x7xbf16>, tensor<2x3x7xf32>, tensor<2x3x7xf64>, tensor<2x7x3xi32>) -> ()
    }) : (tensor<4x3x15xf32>, tensor<4x15x7xf32>) -> (tensor<12x3x7xf32>, tensor<12x7x3xf32>, tensor<18x7xf32>, tensor<30x3x7xf32>, tensor<30x7xf32>, tensor<12x3x7xf32>, tensor<12x3x7xbf16>, tensor<12x3x7xf32>, tensor<12x3x7xf64>, tensor<12x7x3xi32>)
    "func.return"(%0#0, %0#1, %0#2, %0#3, %0#4, %0#5, %0#6, %0#7, %0#8, %0#9) : (tensor<12x3x7xf32>, tensor<12x7x3xf32>, tensor<18x7xf32>, tensor<30x3x7xf32>, tensor<30x7xf32>, tensor<12x3x7xf32>, tensor<12x3x7xbf16>, tensor<12x3x7xf32>, tensor<12x3x7xf64>, tensor<12x7x3xi32>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} : () -> ()
