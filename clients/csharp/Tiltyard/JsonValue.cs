using System;
using System.Collections.Generic;
using System.Linq;

namespace Tiltyard
{
    /// <summary>A JSON value, which never changes. Whatever is missing reads as Null.</summary>
    /// <remarks>The classes of Tiltyard.Protocol derive from it, and add a typed property for each field.</remarks>
    public class JsonValue
    {
        static readonly JsonValue[] NoItems = new JsonValue[0];
        static readonly Dictionary<string, JsonValue> NoFields = new Dictionary<string, JsonValue>();

        public static readonly JsonValue Null = new JsonValue(null);
        public static readonly JsonValue EmptyObject = new JsonValue(NoFields);

        // Null, or a bool, a double, a string, a JsonValue[] or a Dictionary<string, JsonValue>.
        internal readonly object Content;

        internal JsonValue(object content) { Content = content; }

        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static JsonValue Parse(string text) => JsonReader.Read(text);

        public static JsonValue List(params JsonValue[] items) => List(items.AsEnumerable());

        public static JsonValue List(IEnumerable<JsonValue> items) =>
            new JsonValue(items.Select(item => item ?? Null).ToArray());

        public bool Exists => Content != null;
        public bool IsObject => Content is Dictionary<string, JsonValue>;
        public bool IsList => Content is JsonValue[];

        /// <summary>Empty unless this is a list.</summary>
        public IReadOnlyList<JsonValue> Items => Content as JsonValue[] ?? NoItems;

        /// <summary>Empty unless this is an object.</summary>
        public IReadOnlyDictionary<string, JsonValue> Fields => FieldMap;

        Dictionary<string, JsonValue> FieldMap => Content as Dictionary<string, JsonValue> ?? NoFields;

        public JsonValue this[string key] => key != null && FieldMap.TryGetValue(key, out var value) ? value : Null;
        public JsonValue this[int index] => index >= 0 && index < Items.Count ? Items[index] : Null;

        /// <summary>A copy of this object with one field set, or without it if the value is null.</summary>
        public JsonValue With(string key, JsonValue value)
        {
            var fields = new Dictionary<string, JsonValue>(FieldMap);
            if (value == Null) fields.Remove(key);
            else fields[key] = value;
            return new JsonValue(fields);
        }

        /// <summary>This value after a JSON merge patch (RFC 7386).</summary>
        public JsonValue Patched(JsonValue patch)
        {
            if (!patch.IsObject) return patch;
            var fields = new Dictionary<string, JsonValue>(FieldMap);
            foreach (var change in patch.FieldMap)
            {
                if (change.Value.Exists) fields[change.Key] = this[change.Key].Patched(change.Value);
                else fields.Remove(change.Key);
            }
            return new JsonValue(fields);
        }

        /// <summary>This part of a message with the next one: objects merge and lists concatenate.</summary>
        public JsonValue Joined(JsonValue next)
        {
            if (IsList && next.IsList) return List(Items.Concat(next.Items));
            if (!IsObject || !next.IsObject) return next;
            var fields = new Dictionary<string, JsonValue>(FieldMap);
            foreach (var field in next.FieldMap) fields[field.Key] = this[field.Key].Joined(field.Value);
            return new JsonValue(fields);
        }

        /// <summary>The RFC 8785 form.</summary>
        public override string ToString() => Canonical.Text(this);

        public override int GetHashCode() => ToString().GetHashCode();
        public override bool Equals(object other) => other is JsonValue value && this == value;

        public static bool operator !=(JsonValue a, JsonValue b) => !(a == b);

        public static bool operator ==(JsonValue a, JsonValue b)
        {
            a = a ?? Null;
            b = b ?? Null;
            if (a.IsList && b.IsList) return a.Items.SequenceEqual(b.Items);
            if (!a.IsObject || !b.IsObject) return Equals(a.Content, b.Content);
            return a.FieldMap.Count == b.FieldMap.Count
                && a.FieldMap.All(field => b.FieldMap.TryGetValue(field.Key, out var other) && field.Value == other);
        }

        public static implicit operator JsonValue(string text) => new JsonValue(text);
        public static implicit operator JsonValue(bool flag) => new JsonValue(flag);

        public static implicit operator JsonValue(double number)
        {
            if (double.IsNaN(number) || double.IsInfinity(number))
                throw new ArgumentException("JSON has only finite numbers");
            return new JsonValue(number);
        }

        /// <summary>The text, or null if it is missing.</summary>
        public string Text => Exists ? As<string>("text") : null;

        /// <summary>False if it is missing.</summary>
        public bool IsTrue => Exists && As<bool>("true or false");

        public double Number => As<double>("a number");

        public long Integer => Number == Math.Floor(Number)
            ? checked((long)Number)
            : throw new InvalidCastException($"{this} is not a whole number");

        T As<T>(string expected) =>
            Content is T ? (T)Content : throw new InvalidCastException($"{this} is not {expected}");
    }
}
