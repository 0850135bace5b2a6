"builtin.module"() <{sym_name = "jit_collectives"}> ({
  "sdy.mesh"() <{mesh = #sdy.mesh<["x"=3, "y"=2]>, sym_name = "mesh"}> {stablehlo.mesh = {axes = [{name = "x", size = 3 : i64}, {name = "y", size = 2 : i64}]}} : () -> ()
  "func.func"() <{arg_attrs = [{}], function_type = (tensor<4x18x3xf32>) -> (tensor<18x2x2xf32>, tensor<12x18x1xi8>, tensor<12x6x3xf32>, tensor<12x6x6x3xi1>, tensor<12x6x3xi8>, tensor<12x0x3xf32>, tensor<12x6x3xf32>), res_attrs = [{jax.result_info = "result[0]"}, {jax.result_info = "result[1]"}, {jax.result_info = "result[2]"}, {jax.result_info = "result[3]"}, {jax.result_info = "result[4]"}, {jax.result_info = "result[5]"}, {jax.result_info = "result[6]"}], sym_name = "main", sym_visibility = "public"}> ({
  ^bb0(%arg0: tensor<4x18x3xf32>):
    %0:7 = "sdy.manual_computation"(%arg0) <{in_shardings = #sdy.sharding_per_value<[<@mesh, [{"y"}, {"x"}, {}]>]>, manual_axes = #sdy<manual_axes{"x", "y"}>, out_shardings = #sdy.sharding_per_value<[<@mesh, [{"x", "y"}, {}, {}]>, <@mesh, [{"x", "y"}, {}, {}]>, <@mesh, [{"x", "y"}, {}, {}]>, <@mesh, [{"x", "y"}, {}, {}, {}]>, <@mesh, [{"x", "y"}, {}, {}]>, <@mesh, [{"x", "y"}, {}, {}]>, <@mesh, [{"x", "y"}, {}, {}]>]>}> ({
    ^bb0(%arg1: tensor<2x6x3xf32>):
      %1 = "stablehlo.constant"() <{value = dense<2.000000e+01> : tensor<f32>}> : () -> tensor<f32>
      %2 = "stablehlo.broadcast_in_dim"(%1) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<2x6x3xf32>
      %3 = "stablehlo.multiply"(%arg1, %2) : (tensor<2x6x3xf32>, tensor<2x6x3xf32>) -> tensor<2x6x3xf32>
      %4 = "stablehlo.convert"(%3) : (tensor<2x6x3xf32>) -> tensor<2x6x3xi8>
      %5 = "stablehlo.constant"() <{value = dense<2> : tensor<ui32>}> : () -> tensor<ui32>
      %6 = "stablehlo.constant"() <{value = dense<3> : tensor<ui32>}> : () -> tensor<ui32>
      %7 = "stablehlo.partition_id"() : () -> tensor<ui32>
      %8 = "stablehlo.divide"(%7, %5) : (tensor<ui32>, tensor<ui32>) -> tensor<ui32>
      %9 = "stablehlo.remainder"(%8, %6) : (tensor<ui32>, tensor<ui32>) -> tensor<ui32>
      %10 = "stablehlo.convert"(%9) : (tensor<ui32>) -> tensor<i32>
      %11 = "stablehlo.constant"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %12 = "stablehlo.multiply"(%10, %11) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %13 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
      %14 = "stablehlo.add"(%13, %12) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %15 = "stablehlo.constant"() <{value = dense<1> : tensor<ui32>}> : () -> tensor<ui32>
      %16 = "stablehlo.constant"() <{value = dense<2> : tensor<ui32>}> : () -> tensor<ui32>
      %17 = "stablehlo.partition_id"() : () -> tensor<ui32>
      %18 = "stablehlo.divide"(%17, %15) : (tensor<ui32>, tensor<ui32>) -> tensor<ui32>
      %19 = "stablehlo.remainder"(%18, %16) : (tensor<ui32>, tensor<ui32>) -> tensor<ui32>
      %20 = "stablehlo.convert"(%19) : (tensor<ui32>) -> tensor<i32>
      %21 = "stablehlo.constant"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
      %22 = "stablehlo.multiply"(%20, %21) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %23 = "stablehlo.add"(%14, %22) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %24 = "stablehlo.convert"(%23) : (tensor<i32>) -> tensor<i8>
      %25 = "stablehlo.broadcast_in_dim"(%24) <{broadcast_dimensions = array<i64>}> : (tensor<i8>) -> tensor<2x6x3xi8>
      %26 = "stablehlo.add"(%4, %25) : (tensor<2x6x3xi8>, tensor<2x6x3xi8>) -> tensor<2x6x3xi8>
      %27 = "stablehlo.transpose"(%arg1) <{permutation = array<i64: 2, 1, 0>}> : (tensor<2x6x3xf32>) -> tensor<3x6x2xf32>
      %28 = "stablehlo.reduce_scatter"(%27) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 4], [1, 3, 5]]> : tensor<2x3xi64>, scatter_dimension = 1 : i64, use_global_device_ids}> ({
      ^bb0(%arg6: tensor<f32>, %arg7: tensor<f32>):
        %45 = "stablehlo.add"(%arg6, %arg7) : (tensor<f32>, tensor<f32>) -> tensor<f32>
        "stablehlo.return"(%45) : (tensor<f32>) -> ()
      }) : (tensor<3x6x2xf32>) -> tensor<3x2x2xf32>
      %29 = "stablehlo.all_to_all"(%26) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, concat_dimension = 1 : i64, replica_groups = dense<[[0, 2, 4], [1, 3, 5]]> : tensor<2x3xi64>, split_count = 3 : i64, split_dimension = 2 : i64}> : (tensor<2x6x3xi8>) -> tensor<2x18x1xi8>
      %30 = "stablehlo.all_to_all"(%arg1) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, concat_dimension = 1 : i64, replica_groups = dense<[[0, 2, 4, 1, 3, 5]]> : tensor<1x6xi64>, split_count = 6 : i64, split_dimension = 1 : i64}> : (tensor<2x6x3xf32>) -> tensor<2x6x3xf32>
      %31 = "stablehlo.constant"() <{value = dense<0.000000e+00> : tensor<f32>}> : () -> tensor<f32>
      %32 = "stablehlo.broadcast_in_dim"(%31) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<2x6x3xf32>
      %33 = "stablehlo.compare"(%arg1, %32) <{compare_type = #stablehlo<comparison_type FLOAT>, comparison_direction = #stablehlo<comparison_direction GT>}> : (tensor<2x6x3xf32>, tensor<2x6x3xf32>) -> tensor<2x6x3xi1>
      %34 = "stablehlo.broadcast_in_dim"(%33) <{broadcast_dimensions = array<i64: 0, 2, 3>}> : (tensor<2x6x3xi1>) -> tensor<2x1x6x3xi1>
      %35 = "stablehlo.all_gather"(%34) <{all_gather_dim = 1 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1, 2, 3, 4, 5]]> : tensor<1x6xi64>, use_global_device_ids}> : (tensor<2x1x6x3xi1>) -> tensor<2x6x6x3xi1>
      %36 = "stablehlo.all_reduce"(%26) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[4, 0], [2, -1], [5, 1], [3, -1]]> : tensor<4x2xi64>, use_global_device_ids}> ({
      ^bb0(%arg4: tensor<i8>, %arg5: tensor<i8>):
        %44 = "stablehlo.add"(%arg4, %arg5) : (tensor<i8>, tensor<i8>) -> tensor<i8>
        "stablehlo.return"(%44) : (tensor<i8>) -> ()
      }) : (tensor<2x6x3xi8>) -> tensor<2x6x3xi8>
      %37 = "stablehlo.slice"(%arg1) <{limit_indices = array<i64: 2, 0, 3>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<2x6x3xf32>) -> tensor<2x0x3xf32>
      %38 = "stablehlo.collective_permute"(%37) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 2], [2, 4], [4, 0], [1, 3], [3, 5], [5, 1]]> : tensor<6x2xi64>}> : (tensor<2x0x3xf32>) -> tensor<2x0x3xf32>
      %39 = "stablehlo.all_reduce"(%arg1) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 4], [1, 3, 5]]> : tensor<2x3xi64>, use_global_device_ids}> ({
      ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
        %43 = "stablehlo.add"(%arg2, %arg3) : (tensor<f32>, tensor<f32>) -> tensor<f32>
        "stablehlo.return"(%43) : (tensor<f32>) -> ()
      }) : (tensor<2x6x3xf32>) -> tensor<2x6x3xf32>
      %40 = "stablehlo.constant"() <{value = dense<3.000000e+00> : tensor<f32>}> : () -> tensor<f32>
      %41 = "stablehlo.broadcast_in_dim"(%40) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<2x6x3xf32>
      %42 = "stablehlo.divide"(%39, %41) : (tensor<2x6x3xf32>, tensor<2x6x3xf32>) -> tensor<2x6x3xf32>
      "sdy.return"(%28, %29, %30, %35, %36, %38, %42) : (tensor<3x2x2xf32>, tensor<2x18x1xi8>, tensor<2x6x3xf32>, tensor<2x6x6x3xi1>, tensor<2x6x3xi8>, tensor<2x0x3xf32>, tensor<2x6x3xf32>) -> ()
    }) : (tensor<4x18x3xf32>) -> (tensor<18x2x2xf32>, tensor<12x18x1xi8>, tensor<12x6x3xf32>, tensor<12x6x6x3xi1>, tensor<12x6x3xi8>, tensor<12x0x3xf32>, tensor<12x6x3xf32>)
    "func.return"(%0#0, %0#1, %0#2, %0#3, %0#4, %0#5, %0#6) : (tensor<18x2x2xf32>, tensor<12x18x1xi8>, tensor<12x6x3xf32>, tensor<12x6x6x3xi1>, tensor<12x6x3xi8>, tensor<12x0x3xf32>, tensor<12x6x3xf32>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} : () -> ()
